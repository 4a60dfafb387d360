"""The released name of `path_format.path_formatter`."""

from .path_format import path_formatter as speller

__all__ = ["speller"]
