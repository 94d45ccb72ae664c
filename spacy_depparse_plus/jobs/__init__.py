"""Parses a corpus: in chunks, on any number of processes, and so that a killed run resumes."""
