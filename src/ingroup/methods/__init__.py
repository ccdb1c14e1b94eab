"""The table of methods, what they all take and give, and a folder for each."""
