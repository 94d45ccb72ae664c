"""Algorithms on arrays of heads and scores. Depends on numpy alone."""
