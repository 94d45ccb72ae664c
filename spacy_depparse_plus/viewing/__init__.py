"""The HTML pages of `view` and `evaluate`."""
