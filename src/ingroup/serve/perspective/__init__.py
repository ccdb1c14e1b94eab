"""The Perspective API, answered by a model that has the signals `hostile` and `violent`."""
