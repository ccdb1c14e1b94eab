"""Text to tokens: folding, languages, quotations and passages."""
