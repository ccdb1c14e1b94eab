"""Words, bigrams and character n-grams: the features of the default method."""
