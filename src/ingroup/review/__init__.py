"""Review by a person: the case file, the queue, the web app and the report."""
