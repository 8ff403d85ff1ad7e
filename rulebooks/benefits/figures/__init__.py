"""The dated limits and rates that the programs' rules read."""

from pathlib import Path

from pytest_recon import Figures

FIGURES = Figures.load(*sorted(Path(__file__).parent.glob("*.toml")))
