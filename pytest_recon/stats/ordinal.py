"""Scores for a field whose options have an order, where a near miss beats a far one."""

import numpy as np

from .nulls import DRAWS, against, drawn_levels, shared_noise, undefined
from .sample import Array, Data, Sample
from .scores import MISCALIBRATED, UNDERCONFIDENT, equal_width_bins
from .settings import Settings


def ordinal_scores(sample: Sample, levels: int, settings: Settings) -> Data:
    """The first `levels` labels are the scale. Rows with no answer on it are counted, unscored."""
    scale = np.arange(levels)
    scored = sample.take(np.isin(sample.expected, scale) & np.isin(sample.got, scale))
    block = {"levels": sample.labels[:levels], "left_out": len(sample) - len(scored)}
    if not len(scored):
        return block | {"mae": undefined(scored, "no answer is on the scale")}
    rng = np.random.default_rng(settings.seed)
    if scored.probabilities is None or levels < 2:
        return block | {"mae": _mean_absolute_error(scored, scored.got, scale, rng)}
    shares = scored.probabilities[:, :levels]
    shares = shares / np.maximum(shares.sum(axis=1, keepdims=True), 1e-300)
    mae = _mean_absolute_error(scored, shares @ scale, scale, rng)
    return block | {"mae": mae} | _cumulative(scored, shares, settings.bins, rng)


def _mean_absolute_error(
    sample: Sample, answers: Array, scale: Array, rng: np.random.Generator
) -> Data:
    distance = np.abs(answers[:, None] - scale)
    seen = np.abs(answers - sample.expected)
    # What is left of each row's error once its answer and its label are allowed for.
    usual = distance @ np.bincount(sample.expected, minlength=len(scale)) / len(sample)
    pairing = seen - usual - distance.mean(axis=0)[sample.expected] + usual.mean()
    draws = shared_noise(sample, pairing[:, None], rng)[:, 0]
    draws += [np.abs(rng.permutation(answers) - sample.expected).sum() for _ in range(DRAWS)]
    return against(sample, seen.mean(), draws / len(sample), "worse", "better")


def _cumulative(sample: Sample, shares: Array, bins: int, rng: np.random.Generator) -> Data:
    """Score each row's claims "the level is at most j", against labels drawn from the claims."""
    levels = shares.shape[1]
    holds = np.arange(levels)[:, None] <= np.arange(levels - 1)  # by true level and claim
    columns = np.eye(bins)
    # Columns: the gap in each bin, then the squared error.
    seen, surprise = np.zeros((2, len(sample), bins + 1))
    draws = np.zeros((DRAWS, bins + 1))
    for row, distribution in enumerate(shares):
        claims = distribution.cumsum()[:-1]
        gaps = holds - claims
        terms = np.column_stack([gaps @ columns[equal_width_bins(claims, bins)], (gaps**2).sum(1)])
        seen[row] = terms[sample.expected[row]]
        surprise[row] = seen[row] - distribution @ terms
        draws += terms.take(drawn_levels(distribution, rng), axis=0)
    draws += shared_noise(sample, surprise, rng)
    pairs = len(sample) * (levels - 1)
    value, draws = seen.sum(axis=0) / pairs, draws / pairs
    gap, drawn_gaps = np.abs(value[:-1]).sum(), np.abs(draws[:, :-1]).sum(axis=1)
    return {
        "rps": against(sample, value[-1], draws[:, -1], MISCALIBRATED, UNDERCONFIDENT),
        "cumulative_ece": against(sample, gap, drawn_gaps, MISCALIBRATED),
    }
