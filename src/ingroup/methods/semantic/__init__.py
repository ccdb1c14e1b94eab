"""The default method's terms, and beside them the mean of an encoder's sentence vectors."""
