"""Registered Thinc models that wrap the torch modules."""
