"""Simulated studies whose truth is known: a population, and many samples of it in one frame."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl
from scipy.stats import norm

CLUSTER_SIZE = 4
EASY_SHARE, KEEP_ONE_IN = 0.8, 20
GRID = norm.ppf((np.arange(100_000) + 0.5) / 100_000)


def scores(shape, area, noise, y):
    """Scores from standard normal noise. Rounding to five grades lowers the AUC a little."""
    if shape == "exponential":
        return -norm.logsf(noise) * np.where(y, area / (1 - area), 1)
    shift = 2**0.5 * norm.ppf(area)
    normal = noise + shift * y
    return np.clip(np.round(normal - shift / 2), -2, 2) if shape == "five grades" else normal


@dataclass(frozen=True)
class Curve:
    """A population's ROC curve, from the lowest threshold up."""

    thresholds: np.ndarray
    recall: np.ndarray
    fpr: np.ndarray
    prevalence: float

    @property
    def auc(self):
        return -np.trapezoid(self.recall, self.fpr)

    @property
    def average_precision(self):
        return -np.diff(self.recall) @ self.at(self.thresholds[:-1])["precision"]

    def at(self, thresholds):
        place = np.searchsorted(self.thresholds, thresholds)
        recall, fpr = self.recall[place], self.fpr[place]
        tp, fn = self.prevalence * np.array([recall, 1 - recall])
        fp, tn = (1 - self.prevalence) * np.array([fpr, 1 - fpr])
        with np.errstate(all="ignore"):
            return {
                "accuracy": tp + tn, "precision": tp / (tp + fp), "recall": recall, "specificity": 1 - fpr,
                "npv": tn / (tn + fn), "flag_rate": tp + fp, "lr_pos": recall / fpr, "lr_neg": (1 - recall) / (1 - fpr),
                "dor": tp * tn / (fp * fn), "fp": fp, "fn": fn,
            }  # fmt: skip


@dataclass(frozen=True)
class Study:
    design: str  # plain, clusters, thinned (all negatives) or thinned easy (those that score low)
    shape: str
    area: float
    positives: int  # expected in a sample, as are the negatives
    negatives: int

    def __str__(self):
        return f"{self.design}, {self.shape}, AUC {self.area}, {self.positives} v {self.negatives}"

    @property
    def options(self):
        if self.design == "clusters":
            return {"cluster": "patient"}
        return {} if self.design == "plain" else {"weight": "weight", "weight_kind": "downsampled"}

    @property
    def kept_share(self):
        return {"thinned": 1 / KEEP_ONE_IN, "thinned easy": 1 - EASY_SHARE + EASY_SHARE / KEEP_ONE_IN}.get(
            self.design, 1
        )

    @property
    def weaker_area(self):
        return self.area - 0.08

    @cached_property
    def curve(self):
        return self.curve_of(self.area)

    def curve_of(self, area):
        pos, neg = (scores(self.shape, area, GRID, y) for y in (True, False))
        thresholds = np.unique(np.r_[pos, neg, np.inf])
        recall, fpr = (1 - np.searchsorted(each, thresholds) / len(GRID) for each in (pos, neg))
        return Curve(thresholds, recall, fpr, self.positives / (self.positives + self.negatives / self.kept_share))

    def samples(self, rng, trials):
        """The models a and b are equally good, and c is weaker. Half of their noise is shared."""
        per_patient = CLUSTER_SIZE if self.design == "clusters" else 1
        n = (self.positives + self.negatives) * per_patient
        size = trials * n

        def by_patient(values):
            return np.repeat(values[..., ::per_patient], per_patient, axis=-1)

        # A patient's rows share their class, and half of each kind of noise.
        y = by_patient(rng.random(size) < self.positives / (self.positives + self.negatives))
        noise = (rng.normal(size=(4, size)) + by_patient(rng.normal(size=(4, size)))) / 2**0.5
        is_thinned = ~y & self.design.startswith("thinned")
        if self.design == "thinned easy":
            is_thinned &= rng.random(size) < EASY_SHARE / KEEP_ONE_IN / self.kept_share
            shares = rng.uniform(np.where(is_thinned, 0, EASY_SHARE), np.where(is_thinned, EASY_SHARE, 1))
            noise[0] = np.where(y, noise[0], norm.ppf(shares))
        areas = {"a": self.area, "b": self.area, "c": self.weaker_area}
        models = {
            name: scores(self.shape, area, (noise[0] + own) / 2**0.5, y)
            for (name, area), own in zip(areas.items(), noise[1:], strict=True)
        }
        rows = np.arange(size)
        keys = {"trial": rows // n, "patient": rows // per_patient}
        return pl.DataFrame(keys | {"y": y, "weight": np.where(is_thinned, KEEP_ONE_IN, 1)} | models)
