"""Where a name is defined."""
