"""Seeded simulations of what caution costs: the recall that a guarantee keeps, and the power of calibration's tests."""

import numpy as np
import polars as pl
from harness import sigmoid, table
from intervals import rejects
from populations import Study
from scipy.special import ndtri

import sqlroc

TRIALS, OFFSET = 1000, 0.7
# The AUC, the positives, the negatives, and the least precision. In the last two it lies flat, just under that.
PROMISES = [
    (0.9, 300, 600, 0.7), (0.9, 300, 600, 0.9), (0.9, 60, 60, 0.7), (0.98, 20, 200, 0.7), (0.98, 100, 1000, 0.8),
    (0.5, 690, 310, 0.7), (0.5, 49, 51, 0.5),
]  # fmt: skip
FORECASTS = [
    ("plain", 0.9, 5, 50), ("plain", 0.9, 20, 200), ("plain", 0.75, 60, 60), ("plain", 0.9, 150, 150),
    ("thinned", 0.9, 20, 80), ("thinned easy", 0.9, 20, 80), ("thinned easy", 0.75, 100, 100),
]  # fmt: skip


def promises(rng):
    """An answer of `feasible = false` holds, and has no recall."""
    for *population, least in PROMISES:
        study = Study("plain", "normal", *population)
        found = sqlroc.best_cutoff(
            study.samples(rng, TRIALS), "y", "a", "recall", min_precision=least, confidence=0.95, group_by="trial"
        )
        truth, every = study.curve.at(found["threshold"].drop_nulls()), study.curve.at(study.curve.thresholds)
        yield {
            "study": study, "minimum": least, "holds": f"{1 - np.sum(truth['precision'] < least) / TRIALS:.1%}",
            "mean recall": truth["recall"].sum() / TRIALS,
            "the most that is possible": every["recall"].max(where=every["precision"] >= least, initial=0.0),
        }  # fmt: skip


def forecasts(rng):
    """Normal scores become true probabilities by Bayes' rule."""
    for design, area, *size in FORECASTS:
        study, shift = Study(design, "normal", area, *size), 2**0.5 * ndtri(area)
        frame, prevalence = study.samples(rng, TRIALS), study.curve.prevalence
        logits = shift * frame["a"].to_numpy() + np.log(prevalence / (1 - prevalence)) - shift**2 / 2
        row = {"study": study}
        for name, offset in ("size", 0), ("power", OFFSET):
            scored = frame.with_columns(p=pl.Series(sigmoid(logits + offset)))
            found = sqlroc.calibration_summary(scored, "y", "p", group_by="trial", **study.options)
            row |= {f"{name} of `{test}`": f"{rejects(found[test]):.1%}" for test in ("p_value", "p_value_level")}
        yield row


def power(n, repeats):
    table("A guarantee of precision, at the confidence 0.95", promises(np.random.default_rng(0)))
    table(f"Calibration's tests, with power against log odds {OFFSET} too high", forecasts(np.random.default_rng(0)))
