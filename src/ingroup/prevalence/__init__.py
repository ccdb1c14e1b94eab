"""How common a class is: a random sample, people's labels for it, and a scan's scores for the rest."""
