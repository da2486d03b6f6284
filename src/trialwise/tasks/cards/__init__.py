"""Card sorting: four keys, three rules, and a rule in force that changes without warning."""
