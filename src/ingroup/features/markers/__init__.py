"""A group's markers: finding, proposing and weighing them, and the features of Gawron et al."""
