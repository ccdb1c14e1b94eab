"""The methods of Last et al.: `words`, `graph-knn` and `hybrid`."""
