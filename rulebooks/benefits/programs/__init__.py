"""One rule for each program: a function from a `Screening` to its `Result`."""
