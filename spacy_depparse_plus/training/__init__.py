"""Corpora, the optimizer and the steps of the training workflows."""
