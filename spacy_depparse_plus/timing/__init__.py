"""The benchmark, which times a pipeline against spaCy's own."""
