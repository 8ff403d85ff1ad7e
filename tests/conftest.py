import os

import pytest
from projects import Project
from provider import Provider


@pytest.fixture
def project(pytester, monkeypatch):
    # No real key or override may reach a test, and other plugins only slow each process down.
    for name in list(os.environ):
        if name.startswith("RECON_") or name.endswith("_API_KEY"):
            monkeypatch.delenv(name)
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
    monkeypatch.setenv("COLUMNS", "80")
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    monkeypatch.setenv("PYTEST_ADDOPTS", "-p pytest_recon.plugin -p xdist.plugin -p syrupy")
    return Project(pytester)


@pytest.fixture
def provider():
    with Provider() as serving:
        yield serving


@pytest.fixture(params=[(), ("-n", "2")], ids=["serial", "xdist"])
def workers(request):
    return request.param
