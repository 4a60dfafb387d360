"""What a query cannot say.

A language's row may name a module here whose `read` replaces the plain parse, and a pattern may
name a function that refines what it captured.
"""
