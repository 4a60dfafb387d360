"""The source that an answer shows beside its matches, so that no read has to follow."""
