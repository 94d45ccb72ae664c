"""Torch modules. Nothing here imports spaCy."""
