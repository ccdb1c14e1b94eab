"""The case file's tables, a module for each subject. All of the project's SQL is here."""
