"""The whole answer of `definition`: several names or places, and what the next question asks."""

from .answer import definitions_of

__all__ = ["definitions_of"]
