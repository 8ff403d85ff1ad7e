"""One package per suite."""
