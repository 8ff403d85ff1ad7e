"""The engine behind both front doors, pytest and the `recon` command."""
