"""CoNLL-U, plain text and the word layer of a Doc."""
