"""How well confidences match, and rank, right answers. Every row here has a confidence."""

import numpy as np

from .nulls import (
    CELLS,
    DRAWS,
    against,
    drawn_levels,
    few_groups,
    shared_noise,
    undefined,
)
from .sample import Array, Data, Sample
from .settings import Settings

MISCALIBRATED = "miscalibrated"
UNDERCONFIDENT = "underconfident"  # a squared error below what the confidences themselves predict
LEAST_MCE_ROWS = 10
ONE_SIDED_Z95 = 1.645


def equal_width_bins(confidence: Array, bins: int) -> Array:
    """Bins are closed on the left. The nudge keeps 0.29 * 100 from landing in bin 28."""
    numbers: Array = np.minimum((confidence * bins + 1e-9).astype(int), bins - 1)
    return numbers


class Binned:
    """A sample's occupied bins, beside draws of them for a model whose confidences are true."""

    def __init__(self, sample: Sample, settings: Settings) -> None:
        self.sample = sample
        confidence = sample.confidence
        if settings.equal_count:
            rows_below = np.sort(confidence).searchsorted(confidence)  # ties stay together
            numbers = rows_below * settings.bins // len(sample)
        else:
            numbers = equal_width_bins(confidence, settings.bins)
        self.bin = np.unique(numbers, return_inverse=True)[1]
        self.rows = np.bincount(self.bin)
        self.claimed = np.bincount(self.bin, confidence)
        self.right = np.bincount(self.bin, sample.right)
        self.drawn_right, self.drawn_brier = self._draw(np.random.default_rng(settings.seed))

    def _draw(self, rng: np.random.Generator) -> tuple[Array, Array]:
        confidence, columns = self.sample.confidence, np.eye(len(self.rows))
        keys = self.bin * CELLS + equal_width_bins(confidence, CELLS)
        keys, cell, rows = np.unique(keys, return_inverse=True, return_counts=True)
        mean = (np.bincount(cell, confidence) / rows).clip(0, 1)
        surplus = rng.binomial(rows, mean, (DRAWS, len(rows))) - rows * mean
        # A right answer adds 1 to its bin and 1 - 2p to the sum of squared errors.
        sums = surplus @ np.column_stack([columns[keys // CELLS], 1 - 2 * mean])
        if self.sample.groups < len(self.sample):
            effects = np.column_stack([columns[self.bin], 1 - 2 * confidence])
            residual = self.sample.right - confidence
            sums += shared_noise(self.sample, effects * residual[:, None], rng)
        brier = ((confidence * (1 - confidence)).sum() + sums[:, -1]) / len(confidence)
        return self.claimed + sums[:, :-1], brier

    def ece(self) -> Data:
        value, draws = (
            np.abs(right - self.claimed).sum(axis=-1) / len(self.sample)
            for right in (self.right, self.drawn_right)
        )
        return against(self.sample, value, draws, MISCALIBRATED)

    def ece_at_most(self) -> float | None:
        """A one-sided 95% bound on the true binned error, for a gate that small samples fail."""
        if few_groups(self.sample):
            return None
        sums = np.zeros((self.sample.groups, len(self.rows)))
        gaps = (self.right - self.claimed) / self.rows
        residual = self.sample.right - self.sample.confidence - gaps[self.bin]
        np.add.at(sums, (self.sample.group, self.bin), residual)
        noise = ONE_SIDED_Z95 * np.linalg.norm(np.abs(sums).sum(axis=1))
        unseen = 3 / self.sample.groups  # errors too rare to have shown up: the rule of three
        seen = np.abs(self.right - self.claimed).sum()
        return min(1.0, float((seen + noise) / len(self.sample) + unseen))

    def brier(self) -> Data:
        value = ((self.sample.confidence - self.sample.right) ** 2).mean()
        return against(self.sample, value, self.drawn_brier, MISCALIBRATED, UNDERCONFIDENT)

    def mce(self) -> Data:
        full = self.rows >= LEAST_MCE_ROWS
        if not full.any():
            return undefined(self.sample, f"no bin has {LEAST_MCE_ROWS} rows")
        value, draws = (
            (np.abs(right - self.claimed) / self.rows)[..., full].max(axis=-1)
            for right in (self.right, self.drawn_right)
        )
        return self._diagnostic(value, draws)

    def debiased(self) -> Data:
        """Root mean squared gap, less the part that sampling noise explains."""

        def error(right: Array) -> Array:
            rate = (right / self.rows).clip(0, 1)
            noise = rate * (1 - rate) / np.maximum(self.rows - 1, 1)
            squares = ((rate - self.claimed / self.rows) ** 2 - noise) * (self.rows > 1)
            return np.asarray(np.sqrt((squares @ self.rows / len(self.sample)).clip(0)))

        return self._diagnostic(float(error(self.right)), error(self.drawn_right))

    def _diagnostic(self, value: float, draws: Array) -> Data:
        return against(self.sample, value, draws, "") | {"p": None, "verdict": "diagnostic"}

    def reliability(self) -> list[Data]:
        """Bins for a diagram. A calibrated model's accuracy is inside the bar 95 times in 100."""
        bars = np.percentile(self.drawn_right / self.rows, [2.5, 97.5], axis=0).clip(0, 1)
        return [
            {
                "low": float(self.sample.confidence[self.bin == index].min()),
                "high": float(self.sample.confidence[self.bin == index].max()),
                "rows": rows,
                "confidence": float(self.claimed[index] / rows),
                "accuracy": float(self.right[index] / rows),
                "bar": bars[:, index].tolist(),
            }
            for index, rows in enumerate(self.rows.tolist())
        ]


def auroc(sample: Sample, seed: int) -> Data:
    """The chance that a right answer has more confidence than a wrong one."""
    hits = int(sample.right.sum())
    pairs = hits * (len(sample) - hits)
    if not pairs:
        return undefined(sample, f"every answer is {'right' if hits else 'wrong'}")
    _, tie, tied = np.unique(sample.confidence, return_inverse=True, return_counts=True)
    midrank = (tied.cumsum() - tied / 2)[tie]
    centred = midrank - len(sample) / 2
    # Shuffling which rows are right deals the right answers out among the ranks.
    rng = np.random.default_rng(seed)
    cell = np.unique(equal_width_bins(midrank / len(sample), CELLS), return_inverse=True)[1]
    rows = np.bincount(cell)
    draws = rng.multivariate_hypergeometric(rows, hits, DRAWS) @ (np.bincount(cell, centred) / rows)
    terms = centred * (sample.right - hits / len(sample))
    draws += shared_noise(sample, terms[:, None], rng)[:, 0]
    return against(sample, 0.5 + terms.sum() / pairs, 0.5 + draws / pairs, "better", "worse")


def multiclass_brier(sample: Sample, probabilities: Array, seed: int) -> Data:
    """Squared error over the whole distribution, from 0 to 2."""
    rng = np.random.default_rng(seed)
    losses = 1 - 2 * probabilities + (probabilities**2).sum(axis=1, keepdims=True)
    seen = losses[np.arange(len(sample)), sample.expected]
    surprise = seen - (losses * probabilities).sum(axis=1)
    draws = shared_noise(sample, surprise[:, None], rng)[:, 0]
    for loss, distribution in zip(losses, probabilities, strict=True):
        draws += loss[drawn_levels(distribution, rng)]
    return against(sample, seen.mean(), draws / len(sample), MISCALIBRATED, UNDERCONFIDENT)
