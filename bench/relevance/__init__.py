"""How good and how fast search_code is."""
