"""Go/no-go learning: each stimulus asks for a response or for none, to win or to avoid a loss."""
