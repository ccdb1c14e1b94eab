"""The default method: a linear model over words, bigrams and character n-grams."""
