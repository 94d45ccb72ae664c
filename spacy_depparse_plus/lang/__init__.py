"""What depends on a language or its spelling."""
