"""Testing the test: its key, its rulebook, its coverage, and a hunt for new cases."""
