"""The only code that imports pytest, loaded when a project registers suites."""
