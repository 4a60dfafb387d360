"""How well a file, and a definition in it, answers a query's words."""
