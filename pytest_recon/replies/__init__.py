"""Buying each reply once: the store, the ledger and the prices."""
