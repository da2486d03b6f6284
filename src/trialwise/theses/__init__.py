"""What only the two theses need: the Navon check, their simulations and their printed numbers."""
