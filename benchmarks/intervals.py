"""A seeded simulation: how often the intervals cover the truth, the tests cry wolf, and the guarantees hold."""

from itertools import product

import numpy as np
import polars as pl
from harness import sigmoid, table
from populations import Study
from scipy.stats import norm

import sqlroc

MOST_ROWS, MOST_TRIALS = 1_000_000, 4000  # of one cell
BOOTSTRAP_TRIALS, REPLICATES = 300, 200
SHAPES = ["normal", "exponential", "five grades"]
SIZES = [(5, 50), (5, 500), (20, 200), (60, 60), (300, 600)]
STUDIES = [
    *(Study("plain", shape, area, *size) for shape, area, size in product(SHAPES, (0.5, 0.75, 0.9, 0.98), SIZES)),
    *(
        Study(design, "normal", area, *size)
        for design, area, size in product(
            ("clusters", "thinned", "thinned easy"), (0.5, 0.75, 0.9, 0.98), [(5, 50), (20, 80), (300, 300)]
        )
    ),
]
GUARANTEES = [
    {"maximize": "specificity", "min_recall": 0.8},
    {"maximize": "recall", "min_specificity": 0.9},
    {"maximize": "recall", "min_precision": 0.7},
    {"maximize": "f1", "min_recall": 0.6, "min_specificity": 0.6, "min_precision": 0.5},
]
EDGES = [0.01, 0.05, 0.2, 0.5]


def covers(intervals, truth):
    """Among the intervals that are defined."""
    return ((intervals["ci_low"] <= truth + 1e-12) & (intervals["ci_high"] >= truth - 1e-12)).mean()


def rejects(p_values):
    return (p_values < 0.05).mean()


def youden_threshold(curve):
    """Where nothing is better than guessing, the middle one."""
    return float(curve.thresholds[np.argmax(curve.recall - curve.fpr - 1e-3 * abs(curve.recall + curve.fpr - 1))])


def areas(study, frame):
    curve, given = study.curve, study.options | {"group_by": "trial"}
    adjusted, plain = (sqlroc.auc_ci(frame, "y", "a", method=method, **given) for method in ("adjusted", "delong"))
    yield "`auc_ci` covers", covers(adjusted, curve.auc)
    yield "`auc_ci` with `'delong'` covers", covers(plain, curve.auc)
    if study.positives == 300:
        ours, delongs = ((each["ci_high"] - each["ci_low"]).mean() for each in (adjusted, plain))
        yield "`auc_ci` is wider than DeLong's, at 300 positives, by", ours / delongs - 1
    yield "`compare_auc` rejects equal models", rejects(sqlroc.compare_auc(frame, "y", "a", "b", **given)["p_value"])
    difference = curve.auc - study.curve_of(study.weaker_area).auc
    yield "`compare_auc` covers", covers(sqlroc.compare_auc(frame, "y", "a", "c", **given), difference)
    if study.design != "clusters":
        found = sqlroc.average_precision_ci(frame, "y", "a", **given)
        yield "`average_precision_ci` covers", covers(found, curve.average_precision)


def rates(study, frame):
    """At Youden's threshold, and at one that flags about 2% of the negatives."""
    curve, given = study.curve, study.options | {"group_by": "trial"}
    for threshold in youden_threshold(curve), float(curve.thresholds[:-1][np.argmin(abs(curve.fpr[:-1] - 0.02))]):
        found = sqlroc.confusion_ci(frame, "y", "a", threshold, **given)
        for (metric,), intervals in found.partition_by("metric", as_dict=True).items():
            kind = (
                "ratios"
                if metric in ("lr_pos", "lr_neg", "dor")
                else "precision"
                if metric == "precision"
                else "other rates"
            )
            yield f"`confusion_ci` covers {kind}", covers(intervals, curve.at(threshold)[metric])
    if study.design != "clusters":
        tests = sqlroc.swap_set(frame, "y", "a", "b", youden_threshold(curve), youden_threshold(curve), **given)
        for column in "p_value", "p_value_pos", "p_value_neg":
            yield "`swap_set` rejects equal models", rejects(tests[column])


def groups(rng):
    """Samples of one population against each other, the reference as large or larger."""
    kinds = [("plain", "normal", area) for area in (0.5, 0.9, 0.98)]
    kinds += [("plain", "five grades", 0.75), ("thinned", "normal", 0.9), ("thinned easy", "normal", 0.9)]
    for kind, (size, times) in product(kinds, [((5, 50), 1), ((5, 50), 12), ((20, 200), 1), ((150, 150), 1)]):
        study, trial = Study(*kind, *size), pl.col("trial")
        frame = study.samples(rng, MOST_TRIALS * (1 + times))
        frame = frame.with_columns(pair=trial // (1 + times), is_reference=trial % (1 + times) > 0)
        compared = ["y", "a", "is_reference", True, youden_threshold(study.curve)]
        found = sqlroc.compare_groups(frame, *compared, group_by="pair", **study.options)
        for _, tests in found.group_by("metric", maintain_order=True):
            yield study, "`compare_groups` rejects equal groups", rejects(tests["p_value"])
            yield study, "`compare_groups` covers", covers(tests, 0)


def guarantees(study, frame):
    """An answer of `feasible = false` promises nothing, and so holds. Thinned negatives allow a guarantee of recall."""
    if study.positives < 20:
        return
    for limits in {"plain": GUARANTEES, "clusters": []}.get(study.design, GUARANTEES[:1]):
        found = sqlroc.best_cutoff(frame, "y", "a", **limits, confidence=0.95, group_by="trial", **study.options)
        truth = study.curve.at(found["threshold"].drop_nulls().to_numpy())
        minimums = {name.removeprefix("min_"): least for name, least in limits.items() if name != "maximize"}
        fails = np.any([truth[metric] < least for metric, least in minimums.items()], axis=0)
        yield (
            f"A guarantee of {'all three' if len(minimums) > 1 else next(iter(minimums))} holds",
            1 - fails.sum() / found.height,
        )


def calibration(study, frame):
    """Normal scores become true probabilities by Bayes' rule."""
    if study.shape != "normal" or study.design == "clusters" or study.area == 0.5:
        return
    curve, shift = study.curve, 2**0.5 * norm.ppf(study.area)
    offset = np.log(curve.prevalence / (1 - curve.prevalence)) - shift**2 / 2
    frame = frame.with_columns(p=sigmoid(shift * frame["a"].to_numpy() + offset))
    given = study.options | {"group_by": "trial"}
    tests = sqlroc.calibration_summary(frame, "y", "p", **given)
    for column in "p_value", "p_value_level":
        yield "`calibration_summary` rejects true probabilities", rejects(tests[column])
    cuts = curve.at(np.r_[-np.inf, (np.log(np.divide(EDGES, np.subtract(1, EDGES))) - offset) / shift, np.inf])
    with np.errstate(all="ignore"):
        truths = -np.diff(cuts["fn"]) / np.diff(cuts["flag_rate"])
    found = sqlroc.calibration_table(frame, "y", "p", edges=EDGES, **given)
    for (number,), intervals in found.partition_by("bin", as_dict=True).items():
        if intervals.height > 0.9 * frame["trial"].max():
            yield "`calibration_table` covers", covers(intervals, truths[number - 1])


def bootstraps(rng):
    small = product(SHAPES[:2], (0.75, 0.98), [(5, 50), (20, 20), (40, 160)])
    for shape, area, size in [*small, ("normal", 0.75, (300, 300))]:
        study = Study("plain", shape, area, *size)
        frame, curve = study.samples(rng, BOOTSTRAP_TRIALS), study.curve
        every = curve.at(curve.thresholds)
        for rule, merit in [
            ({}, curve.recall - curve.fpr),
            ({"rule": "min_cost", "cost_fp": 1, "cost_fn": 10}, -every["fp"] - 10 * every["fn"]),
            ({"rule": "best", "maximize": "specificity", "min_recall": 0.95}, (curve.recall >= 0.95) * (2 - curve.fpr)),
        ]:
            found = sqlroc.bootstrap_cutoff(frame, "y", "a", replicates=REPLICATES, group_by="trial", **rule)
            unbounded = found.drop_nulls("threshold").select(
                pl.col("ci_low").fill_null(-np.inf), pl.col("ci_high").fill_null(np.inf)
            )
            yield study, "`bootstrap_cutoff` covers", covers(unbounded, curve.thresholds[np.argmax(merit)])


def cells(rng):
    for study in STUDIES:
        frame = study.samples(rng, min(MOST_TRIALS, max(2000, MOST_ROWS // (study.positives + study.negatives))))
        for measure in areas, rates, guarantees, calibration:
            yield from ((study, *figure) for figure in measure(study, frame))
    yield from bootstraps(rng)
    yield from groups(np.random.default_rng(1))


def coverage(n, repeats):
    figures = [(str(study), name, share) for study, name, share in cells(np.random.default_rng(0))]
    rows = []
    for (name,), group in pl.DataFrame(figures, ["study", "name", "share"], orient="row").group_by(
        "name", maintain_order=True
    ):
        ranked = group.drop_nulls().sort("share", descending="rejects" in name or "wider" in name)
        worst, median = ranked["share"][0], ranked["share"].median()
        rows.append(
            {
                "how often": name,
                "cells": ranked.height,
                "worst": f"{worst:.1%}",
                "median": f"{median:.1%}",
                "worst cell": ranked["study"][0],
            }
        )
    table("At the level 0.95", rows)
