"""What a caller may be shown: the gate for files, and the lines that hold a secret."""

from .gate import OPEN, Access
from .rules import Rules, denied_paths

__all__ = ["OPEN", "Access", "Rules", "denied_paths"]
