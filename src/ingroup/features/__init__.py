"""Tokens to matrices."""
