"""A seeded simulation: guarantees on rows of which only some have a label."""

from itertools import product

import duckdb
import numpy as np
import polars as pl
from harness import table
from scipy.stats import binom, norm

import sqlroc

SHIFT, MIN_RECALL, CONFIDENCE = 2.0, 0.9, 0.95
ROWS_IN_A_CELL = 3_000_000
SIZES = [(1000, 0.05), (5000, 0.05), (20_000, 0.005)]  # rows, and the share of them that are positive
# The chance of a label for the top 5% or so, and for the others.
DESIGNS = [(1, 1 / 200), (1, 1 / 50), (1, 1 / 10), (1, 0.5), (1, 0.8), (1, 0.9), (0.8, 0.6), (0.6, 0.6), (1, 1)]


def samples(rng, rows, prevalence, top, others):
    size = ROWS_IN_A_CELL // rows * rows
    y = rng.random(size) < prevalence
    score = rng.normal(size=size) + SHIFT * y
    is_labelled = pl.Series(rng.random(size) < np.where(score > np.quantile(score, 0.95), top, others))
    frame = pl.DataFrame({"trial": np.arange(size) // rows, "y": y, "s": score})
    return frame.with_columns(y=pl.when(is_labelled).then("y"))


def cell(con, rng, rows, prevalence, top, others):
    """One refused group fails a whole call, so the samples that the test refuses are taken out first."""
    frame = samples(rng, rows, prevalence, top, others)
    con.register("samples", frame)
    tests = con.sql("FROM sqlroc_label_dependence('samples', y, s, group_by := 'trial')").pl()
    refused = tests.drop_nulls("threshold")
    passed, thresholds = frame.join(refused, "trial", "anti"), []
    if not passed.is_empty():
        limits = {"min_recall": MIN_RECALL, "confidence": CONFIDENCE}
        found = sqlroc.best_cutoff(passed, "y", "s", "specificity", **limits, group_by="trial")
        thresholds = found["threshold"].drop_nulls().to_numpy()
    counts = {
        "refused": refused.height,
        "granted": len(thresholds),
        "granted falsely": np.sum(norm.sf(thresholds, SHIFT) < MIN_RECALL),
        "allowed, with chance": binom.ppf(0.99, tests.height, 1 - CONFIDENCE),
    }
    design = {"rows": rows, "positive": f"{prevalence:.1%}", "labelled": f"{top:.0%} v {others:.1%}"}
    return design | {"samples": tests.height} | {name: f"{count / tests.height:.1%}" for name, count in counts.items()}


def guarantees(n, repeats):
    con, rng = duckdb.connect(), np.random.default_rng(0)
    con.execute("SET enable_progress_bar = false")
    sqlroc.install(con)
    cells = (cell(con, rng, *size, *design) for design, size in product(DESIGNS, SIZES))
    table(f"A guarantee of {MIN_RECALL:.0%} recall, at the confidence {CONFIDENCE}", cells)
