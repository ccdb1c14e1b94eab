"""Tell pages written by a militant group from pages about it."""
