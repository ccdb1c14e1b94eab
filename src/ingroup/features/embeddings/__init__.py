"""Sentences, and their vectors from a pretrained encoder."""
