"""Statistics that refuse to say more than the data does."""
