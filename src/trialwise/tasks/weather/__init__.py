"""Weather prediction: some of four cues, then one of two outcomes."""
