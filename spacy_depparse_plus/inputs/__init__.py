"""The way from Docs to a network's arrays, and from its numbers back to spaCy's keys."""
