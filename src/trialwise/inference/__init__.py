"""Maximum likelihood, evidence and hierarchical posteriors."""
