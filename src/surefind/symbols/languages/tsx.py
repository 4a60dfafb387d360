"""TypeScript with JSX, which has a grammar of its own."""

from .javascript import WITH_TYPES

LANGUAGE = WITH_TYPES
