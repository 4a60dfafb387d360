"""From what a search has found to the source that its answer shows."""
