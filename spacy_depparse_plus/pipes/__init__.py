"""The pipeline components: Doc in, arrays, Doc out."""
