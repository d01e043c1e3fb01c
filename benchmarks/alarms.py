"""A seeded simulation: how often model_alarms fires in two years of a steady model, and of one that has changed."""

import numpy as np
import polars as pl
from harness import table
from scipy.stats import norm

import sqlroc

LOOKS, STEADY_AUC = 24, 0.85
ROWS_AT_ONCE = 4_000_000

# Rows a period, share of positives, months of reference, runs, and what differs from a steady model of distinct scores.
CELLS = [
    (50, 0.3, 1, 1000, {}),
    (50, 0.3, 6, 1000, {}),
    (50, 0.1, 6, 1000, {}),
    (50, 0.3, 6, 1000, {"missing": 0.05, "digits": 1}),
    (600, 0.1, 6, 400, {}),
    (600, 0.1, 24, 200, {}),
    (50_000, 0.01, 6, 40, {}),
    (600, 0.1, 1, 200, {"auc": 0.81}),
    (600, 0.1, 6, 200, {"auc": 0.81}),
    (600, 0.1, 6, 100, {"shift": 0.1}),
]


def runs(rng, n_runs, rows, prevalence, months, auc=STEADY_AUC, shift=0, missing=0, digits=15):
    """A change begins with the first period after the reference."""
    shape = n_runs, months + LOOKS, rows
    run, month, _ = np.indices(shape, np.int16, sparse=True)
    y, is_later = rng.random(shape) < prevalence, month >= months
    separation = np.sqrt(2) * norm.ppf(np.where(is_later, auc, STEADY_AUC))
    s = np.round(rng.normal(size=shape) + y * separation + is_later * shift, digits)
    s[rng.random(shape) < missing] = np.nan
    columns = {"run": run, "month": month, "y": y, "s": s}
    return pl.DataFrame({k: np.broadcast_to(v, shape).ravel() for k, v in columns.items()}, nan_to_null=True)


def cell(rng, rows, prevalence, months, n_runs, changes):
    at_once, fired = max(1, ROWS_AT_ONCE // (rows * (months + LOOKS))), []
    for done in range(0, n_runs, at_once):
        frame = runs(rng, min(at_once, n_runs - done), rows, prevalence, months, **changes)
        found = sqlroc.model_alarms(frame, "y", "s", "month", range(months), group_by="run")
        fired.append(found.group_by("run").agg(pl.col("auc_fell", "scores_moved").any()).drop("run"))
    shares = pl.concat(fired).mean().row(0, named=True)
    design = {"rows": rows, "positive": f"{prevalence:.0%}", "reference": months, "runs": n_runs, "but": changes}
    return design | {name: f"{share:.1%}" for name, share in shares.items()}


def alarms(n, repeats):
    rng = np.random.default_rng(0)
    table("Runs of 24 periods in which an alarm fired", (cell(rng, *each) for each in CELLS))
