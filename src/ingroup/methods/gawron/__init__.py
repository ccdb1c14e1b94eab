"""The six systems of Gawron et al., which rank documents by a group's markers."""
