"""How well methods, or a saved model, do on documents that they did not learn from."""
