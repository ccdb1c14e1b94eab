"""Screening in two stages: a linear one scores every passage, and an encoder reads the few that could be flagged."""
