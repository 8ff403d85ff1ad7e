"""From the run record to text that people read."""
