"""The Iowa gambling task: four decks of gains and losses, of which two pay in the long run."""
