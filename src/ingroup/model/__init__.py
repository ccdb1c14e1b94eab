"""Methods, training, screening, evidence and the model file."""
