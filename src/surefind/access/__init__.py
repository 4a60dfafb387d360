"""What a caller may be shown: the gate for files, and the lines that hold a secret."""

from .gate import OPEN, Access
from .rules import Rules

__all__ = ["OPEN", "Access", "Rules"]
