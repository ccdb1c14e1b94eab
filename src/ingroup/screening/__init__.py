"""From a document's passages to a flag."""
