"""A seeded simulation: how near the plans of labels_needed come to the labels that an interval really takes."""

from itertools import product

import numpy as np
import polars as pl
from harness import table
from populations import Study

import sqlroc

PILOTS, TRIALS = 400, 200
NEGATIVES_EACH = 4
WIDTHS = {"auc": 0.05, "recall": 0.1, "specificity": 0.05, "precision": 0.1}
KINDS = [("plain", "normal", 0.75), ("plain", "exponential", 0.9), ("thinned", "normal", 0.9)]


def study_of(kind, positives):
    return Study(*kind, positives, NEGATIVES_EACH * positives)


def median_width(study, metric, threshold, rng):
    frame, given = study.samples(rng, TRIALS), study.options | {"group_by": "trial"}
    if metric == "auc":
        found = sqlroc.auc_ci(frame, "y", "a", **given)
    else:
        found = sqlroc.confusion_ci(frame, "y", "a", threshold, **given).filter(metric=metric)
    return (found["ci_high"] - found["ci_low"]).median()


def need(kind, metric, threshold, rng):
    """The rows at which the median sample's interval has the wanted width. A width falls about as the root of n."""
    positives = 200
    for _ in range(3):
        excess = median_width(study_of(kind, positives), metric, threshold, rng) / WIDTHS[metric]
        positives = round(positives * excess**2)
    return positives * (1 + NEGATIVES_EACH)


def cells(rng):
    for metric, kind in product(WIDTHS, KINDS):
        curve = study_of(kind, 30).curve
        threshold = float(curve.thresholds[np.argmax(curve.recall - curve.fpr)])
        needed = need(kind, metric, threshold, rng)
        for positives in 30, 100:
            pilot = study_of(kind, positives)
            asked = WIDTHS[metric], metric, threshold
            found = sqlroc.labels_needed(
                pilot.samples(rng, PILOTS), "y", "a", *asked, group_by="trial", **pilot.options
            )
            yield metric, positives, *np.quantile(found["n"] / needed, [0.1, 0.5, 0.9])


def plans(n, repeats):
    shares = pl.DataFrame(
        list(cells(np.random.default_rng(0))),
        ["metric", "positives in the pilot", "low", "median", "high"],
        orient="row",
    )
    ranges = shares.group_by("metric", "positives in the pilot", maintain_order=True).agg(
        pl.col("median").min().alias("median plan, from"),
        pl.col("median").max().alias("to"),
        pl.col("low").min().alias("eight plans in ten, from"),
        pl.col("high").max().alias("up to"),
    )
    table("Plans as a share of the need, over three populations", ranges.to_dicts())
