"""The trained model, its card, its results and its file."""
