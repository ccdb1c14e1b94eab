"""Searching a case's texts for words, in any of their ordinary forms."""
