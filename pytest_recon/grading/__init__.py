"""From an answer and its key to grades."""
