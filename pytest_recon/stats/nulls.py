"""What a figure would be by luck alone, and how an observed one compares."""

import numpy as np

from .intervals import ALPHA
from .sample import Array, Data, Sample

DRAWS = 2000
LEAST_GROUPS = 20  # fewer cannot show how alike the rows of a group are
CELLS = 200  # rows this close in confidence or rank are drawn together, so big files stay quick
INCONCLUSIVE = "inconclusive"


def few_groups(sample: Sample) -> bool:
    return sample.groups < min(len(sample), LEAST_GROUPS)


def against(sample: Sample, value: float, draws: Array, above: str, below: str = "") -> Data:
    """A figure beside its null, with the verdict for each tail that is tested at 5%."""
    p_above = (1 + int((draws >= value - 1e-12).sum())) / (len(draws) + 1)
    p_below = (1 + int((draws <= value + 1e-12).sum())) / (len(draws) + 1)
    p, verdict = (p_below, below) if below and p_below < p_above else (p_above, above)
    p05, p95 = np.percentile(draws, [5, 95]).tolist()
    figure = {
        "value": float(value),
        "rows": len(sample),
        "null": {"mean": float(draws.mean()), "p05": p05, "p95": p95},
        "p": p,
        "verdict": verdict if p <= ALPHA else INCONCLUSIVE,
    }
    if few_groups(sample):
        reason = f"a verdict on grouped rows needs {LEAST_GROUPS} groups"
        return figure | {"p": None, "verdict": INCONCLUSIVE, "reason": reason}
    return figure


def undefined(sample: Sample, reason: str) -> Data:
    return {"value": None, "rows": len(sample), "reason": reason}


def shared_noise(sample: Sample, residuals: Array, rng: np.random.Generator) -> Array:
    """The noise that draws of independent rows lack, for sums over the columns of `residuals`.

    It is the covariance of the groups' sums beyond that of the rows: nothing, without groups.
    Residuals are taken from the null, not from the sample's own mean, which would hide luck.
    """
    if sample.groups in (1, len(sample)):
        return np.zeros((DRAWS, residuals.shape[1]))
    sums = sample.group_sums(residuals)
    excess = sums.T @ sums * sample.groups / (sample.groups - 1) - residuals.T @ residuals
    variances, axes = np.linalg.eigh(excess)
    noise: Array = rng.standard_normal((DRAWS, len(axes))) * np.sqrt(variances.clip(0)) @ axes.T
    return noise


def drawn_levels(probabilities: Array, rng: np.random.Generator) -> Array:
    """The label of one row in each draw, were its distribution true."""
    return probabilities.cumsum()[:-1].searchsorted(rng.random(DRAWS), side="right")
