"""Documents as graphs or bags of terms, and their subgraphs: the features of Last et al."""
