"""The web app in which a person reviews a case."""
