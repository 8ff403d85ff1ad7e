"""Runs pytest here, and prints the milliseconds spent importing the plugin and in its hooks."""

import functools
import importlib
import time

import pytest

spent = -time.perf_counter()
plugin = importlib.import_module("pytest_recon.plugin")
spent += time.perf_counter()


def clocked(hook):
    @functools.wraps(hook)
    def call(*arguments):
        global spent
        started = time.perf_counter()
        result = hook(*arguments)
        spent += time.perf_counter() - started
        return result

    return call


for name, hook in list(vars(plugin).items()):
    if name.startswith("pytest_"):
        setattr(plugin, name, clocked(hook))
assert pytest.main(["-q"]) == 0
print(spent * 1000)
