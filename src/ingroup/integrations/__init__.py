"""Steps for other libraries' pipelines, each in a module that needs its library."""
