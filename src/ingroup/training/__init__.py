"""From labelled documents to a model: options, folds, plain and screening fits, and the budget."""
