from pytest_recon import Suite
from rulebooks import benefits, parts, withhold


def pytest_recon_suites() -> list[Suite]:
    return [withhold.suite, parts.suite, benefits.suite]
