"""Scores, and the analysis of errors."""
