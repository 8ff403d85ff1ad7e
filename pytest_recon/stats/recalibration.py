"""Would rescaling the confidences help? Fitted on one half, judged on the other."""

from dataclasses import dataclass, replace

import numpy as np

from .intervals import t95
from .nulls import LEAST_GROUPS, few_groups
from .sample import LEAST_HELD_OUT, Array, Data, Sample
from .scores import MISCALIBRATED, Binned
from .settings import Settings

SLOPES = (0.05, 20.0)  # a slope is one over a temperature
LEAST_LABEL_ROWS = 100
WITHIN_NOISE = "the gain is within noise"


@dataclass(frozen=True)
class Scaling:
    """A slope on the log-odds, then an intercept for Platt scaling, each with its 95% interval."""

    weights: Array
    low: Array
    high: Array

    @property
    def established(self) -> bool:
        unchanged = np.eye(len(self.weights))[0]
        return bool(((self.low > unchanged) | (self.high < unchanged)).any())

    def describe(self) -> Data:
        numbers = np.column_stack([self.weights, self.low, self.high]).tolist()
        if len(numbers) == 1:
            slope, low, high = numbers[0]
            return {"temperature": {"value": 1 / slope, "low": 1 / high, "high": 1 / low}}
        return {
            name: dict(zip(("value", "low", "high"), three, strict=True))
            for name, three in zip(("slope", "intercept"), numbers, strict=True)
        }


def recalibrate(sample: Sample, settings: Settings) -> Data:
    """Recommended, partial or refused. A refusal holds no fitted number."""
    fit, held = sample.halves(settings.seed)
    whole = sample.probabilities is not None and not settings.platt
    split = {
        "method": "platt" if settings.platt else "temperature",
        "form": "softmax" if whole else "sigmoid",
        "seed": settings.seed,
        "fit_rows": len(fit),
        "held_out_rows": len(held),
    }
    if len(held) < LEAST_HELD_OUT:
        return split | _refused(f"it needs {LEAST_HELD_OUT} held-out rows")
    if fit.groups < LEAST_GROUPS or few_groups(held):
        return split | _refused(f"each half needs {LEAST_GROUPS} groups")
    before = Binned(held, settings).ece()
    if before["verdict"] != MISCALIBRATED:
        return split | _refused("no miscalibration is detectable")
    scaling = fit_scaling(fit, settings)
    outcome = _judge(held, before, rescale(held, scaling, settings), scaling.established, settings)
    if outcome["verdict"] != "refused":
        outcome["parameters"] = scaling.describe()
    if outcome["verdict"] == "partial" or outcome.get("reason") == WITHIN_NOISE:
        outcome["per_label"] = _per_label(fit, held, before, settings)
    return split | outcome


def _refused(reason: str) -> Data:
    return {"verdict": "refused", "reason": reason}


def _judge(held: Sample, before: Data, rescaled: Array, known: bool, settings: Settings) -> Data:
    after = Binned(replace(held, confidence=rescaled), settings).ece()
    if before["value"] - after["value"] <= after["null"]["p95"] - after["null"]["mean"]:
        return _refused(WITHIN_NOISE)
    if not known:
        return _refused("the fitted interval includes no change")
    verdict = "partial" if after["verdict"] == MISCALIBRATED else "recommended"
    return {"verdict": verdict, "before": before, "after": after}


def _per_label(fit: Sample, held: Sample, before: Data, settings: Settings) -> Data:
    labels, rows = np.unique(fit.got[fit.got >= 0], return_counts=True)
    parts = {label: fit.take(fit.got == label) for label in labels[rows >= LEAST_LABEL_ROWS]}
    scalings = {
        label: fit_scaling(part, settings) for label, part in parts.items() if not few_groups(part)
    }
    if not scalings:
        return _refused(f"no predicted label has {LEAST_LABEL_ROWS} rows to fit on")
    rescaled = held.confidence.copy()
    for label, scaling in scalings.items():
        rescaled[held.got == label] = rescale(held.take(held.got == label), scaling, settings)
    known = any(scaling.established for scaling in scalings.values())
    outcome = _judge(held, before, rescaled, known, settings)
    if outcome["verdict"] == "refused":
        return outcome
    predicted = np.union1d(labels, held.got[held.got >= 0])
    return outcome | {
        "labels": [
            {"label": fit.labels[label], "rows": len(parts[label]), "parameters": one.describe()}
            for label, one in scalings.items()
        ],
        "unchanged": [fit.labels[label] for label in predicted if label not in scalings],
    }


def _choices(sample: Sample, settings: Settings) -> tuple[Array, Array, Array]:
    """Every form as one softmax: features by option, row and weight; the true and chosen option."""
    if sample.probabilities is not None and not settings.platt:
        logs = np.log(sample.probabilities.clip(settings.clip))
        return logs.T[:, :, None], sample.expected, sample.got
    confidence = sample.confidence.clip(settings.clip, 1 - settings.clip)
    features = np.zeros((2, len(sample), 2 if settings.platt else 1))  # options: wrong, right
    features[1, :, 0] = np.log(confidence / (1 - confidence))
    features[1, :, 1:] = 1
    return features, sample.right.astype(int), np.ones(len(sample), dtype=int)


def _log_softmax(features: Array, weights: Array) -> Array:
    scores: Array = np.einsum("orw,w->or", features, weights)
    scores -= scores.max(axis=0)
    scores -= np.log(np.exp(scores).sum(axis=0))
    return scores


def rescale(sample: Sample, scaling: Scaling, settings: Settings) -> Array:
    features, _, chosen = _choices(sample, settings)
    rescaled: Array = np.exp(
        _log_softmax(features, scaling.weights)[chosen, np.arange(len(sample))]
    )
    return rescaled


def fit_scaling(sample: Sample, settings: Settings) -> Scaling:
    """Maximum likelihood by Newton's method, with a sandwich interval over groups."""
    features, truth, _ = _choices(sample, settings)
    true = (truth, np.arange(len(sample)))
    weights = np.eye(features.shape[2])[0]
    logs = _log_softmax(features, weights)
    for _ in range(100):
        shares = np.exp(logs)
        centred = features - np.einsum("or,orw->rw", shares, features)
        curvature = np.einsum("or,orv,orw->vw", shares, centred, centred)
        gradient = centred[true].sum(axis=0)
        step = np.linalg.pinv(curvature) @ gradient
        if weights[0] == SLOPES[int(step[0] > 0)]:  # held at a bound: only an intercept can move
            step = np.append(0.0, np.linalg.pinv(curvature[1:, 1:]) @ gradient[1:])
        step /= max(1.0, np.abs(step).max())  # a flat likelihood suggests absurd leaps
        while np.abs(step).max() > 1e-7:
            trial = weights + step
            trial[0] = trial[0].clip(*SLOPES)
            trial_logs = _log_softmax(features, trial)
            if trial_logs[true].sum() > logs[true].sum():
                weights, logs = trial, trial_logs
                break
            step /= 2
        else:
            break
    influence = sample.group_sums(centred[true]) @ np.linalg.pinv(curvature)
    reach = t95(sample.groups) * np.linalg.norm(influence, axis=0)
    low, high = weights - reach, weights + reach
    low[0], high[0] = max(low[0], SLOPES[0]), min(high[0], SLOPES[1])
    return Scaling(weights, low, high)
