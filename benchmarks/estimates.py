"""A seeded simulation of estimate_performance: how often its intervals hold the figures that all labels would give."""

from itertools import product

import numpy as np
import polars as pl
from harness import table

import sqlroc

TRIALS, BATCH = 600, 150
COSTS = {"cost_fp": 4, "cost_tp": 4, "cost_fn": "amount"}
SHIFT, DECAYED_SHIFT = 2.3, 1.3  # AUCs of 0.95 and 0.82
THRESHOLD = 2.0  # It flags about 2% of the negatives.

# The chance that a row has its label, from its score.
DESIGNS = {
    "audit of 1 in 10": lambda s: np.where(s >= THRESHOLD, 1, 1 / 10),
    "audit of 1 in 200": lambda s: np.where(s >= THRESHOLD, 1, 1 / 200),
    "audit of 1 in 50, below another cutoff": lambda s: np.where(s >= 1.5, 1, 1 / 50),
    "a random fifth": lambda s: 0.2,
    "a random 90%": lambda s: 0.9,
    "flagged rows only, and a reference": lambda s: s >= THRESHOLD,
    "no labels, and a reference": lambda s: 0,
}


def month(rng, n, prevalence, shift):
    y = rng.random(BATCH * n) < prevalence
    columns = {"y": y, "s": rng.normal(size=len(y)) + shift * y, "amount": rng.lognormal(3.5 + 0.8 * y, 1)}
    return pl.DataFrame(columns | {"trial": np.arange(len(y)) // n})


def truths(rows):
    at = sqlroc.confusion_at(rows, "y", "s", THRESHOLD, group_by="trial").select("trial", "recall", "precision")
    area = sqlroc.auc(rows, "y", "s", group_by="trial").select("auc", pl.col("n_pos").cast(pl.Float64))
    cost = pl.when(pl.col("s") >= THRESHOLD).then(4).otherwise(pl.col("amount") * pl.col("y")).sum()
    costs = rows.group_by("trial", maintain_order=True).agg(total_cost=cost).drop("trial")
    return at.hstack(area).hstack(costs).unpivot(index="trial", variable_name="metric", value_name="truth")


def batch(rng, design, n, prevalence, shift):
    rows = month(rng, n, prevalence, shift)
    is_known = rng.random(rows.height) < DESIGNS[design](rows["s"].to_numpy())
    seen, against = rows.with_columns(y=pl.when(pl.Series(is_known)).then("y"), is_reference=False), {}
    if "reference" in design:
        seen = pl.concat([seen, month(rng, n, prevalence, SHIFT).with_columns(is_reference=True)])
        against = {"across": "is_reference", "reference": True}
    found = sqlroc.estimate_performance(seen, "y", "s", THRESHOLD, group_by="trial", **COSTS, **against)
    return found.filter(*[~pl.col("is_reference")] * bool(against)).join(truths(rows), on=["trial", "metric"])


def cells(rng):
    for design, (n, prevalence), shift in product(DESIGNS, [(10_000, 0.002), (4000, 0.05)], (SHIFT, DECAYED_SHIFT)):
        found = pl.concat(batch(rng, design, n, prevalence, shift) for _ in range(TRIALS // BATCH))
        is_rate, truth = pl.col("metric").is_in(["recall", "precision", "auc"]), pl.col("truth")
        yield (
            found.group_by("metric", maintain_order=True)
            .agg(
                covers=truth.is_between(pl.col("ci_low") - 1e-9, pl.col("ci_high") + 1e-9).mean(),
                width=((pl.col("ci_high") - pl.col("ci_low")) / pl.when(is_rate).then(1).otherwise(truth)).median(),
                given=pl.col("estimate").is_not_null().mean(),
            )
            .with_columns(design=pl.lit(design + ", decayed" * (shift != SHIFT and "reference" in design)))
        )


def estimates(n, repeats):
    found = pl.concat(cells(np.random.default_rng(0)))
    of_recall = pl.col("width").filter(pl.col("metric") == "recall")
    rows = found.group_by("design", maintain_order=True).agg(
        pl.col("covers").min().alias("worst coverage"),
        pl.col("metric").get(pl.col("covers").arg_min()).alias("its figure"),
        pl.col("covers").median().alias("median coverage"),
        of_recall.min().alias("recall's width, from"),
        of_recall.max().alias("to"),
        pl.col("given").min().alias("has an estimate"),
    )
    percent = (100 * pl.selectors.ends_with("coverage", "estimate")).round(1).cast(pl.String) + "%"
    table("`estimate_performance` at the level 0.95", rows.with_columns(percent.name.keep()).to_dicts())
