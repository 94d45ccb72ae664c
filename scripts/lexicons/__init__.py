"""Derives the bundled lexicons and word counts from their public sources."""
