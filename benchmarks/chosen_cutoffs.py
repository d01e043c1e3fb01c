"""A seeded simulation: how near validate_cutoff, without folds, comes to what a chosen cutoff does on new rows."""

from itertools import product

import numpy as np
import polars as pl
from harness import table
from populations import Study

import sqlroc

TRIALS = 1000
MISS = 5  # what a miss costs, in false alarms of the rows that were kept
SIZES = [(20, 200), (100, 300)]
# The design and shape of a study, and whether each miss has its own cost.
KINDS = {
    "plain": ("plain", "normal", False),
    "skewed": ("plain", "exponential", False),
    "ties": ("plain", "five grades", False),
    "weights": ("thinned", "normal", False),
    "per-row costs": ("plain", "normal", True),
}
RULES = {
    "youden": {"rule": "youden"},
    "corner": {"rule": "corner"},
    "best F1": {"rule": "best"},
    "recall of 0.9": {"rule": "best", "maximize": "specificity", "min_recall": 0.9},
    "precision of 0.6": {"rule": "best", "maximize": "recall", "min_precision": 0.6},
}


def figures(study, rule, has_own_costs, rng, trials):
    """One cell. A bias is the median of a sample's figure against the truth at that sample's threshold."""
    frame, miss = study.samples(rng, trials), MISS / study.kept_share
    frame = frame.with_columns(miss=miss * rng.lognormal(-0.5, 1, frame.height) if has_own_costs else miss)
    given = study.options | {"group_by": "trial"}
    found = sqlroc.validate_cutoff(frame, "y", "a", **rule, cost_fp=1, cost_fn="miss", **given).drop_nulls("threshold")
    flagged, weight = pl.col("a") >= pl.col("threshold"), pl.col("weight")
    cost = pl.when("y").then(pl.col("miss") * ~flagged).otherwise(flagged)
    rows = frame.join(found.select("trial", "threshold"), "trial")
    seen = rows.group_by("trial").agg(cost=(cost * weight).sum() / weight.sum()).sort("trial")["cost"]
    truth = study.curve.at(found["threshold"].to_numpy())
    true_cost = truth["fp"] + miss * truth["fn"]
    cell = {
        "seen": np.median(seen.to_numpy() / true_cost) - 1,
        "expected": np.median(found["mean_cost"].to_numpy() / true_cost) - 1,
    }
    for rate in "recall", "specificity":
        low, high = found[f"{rate}_low"].to_numpy(), found[f"{rate}_high"].to_numpy()
        cell[f"{rate} bias"] = np.mean(found[rate].to_numpy() - truth[rate])
        cell[f"{rate} covered"] = np.mean((low <= truth[rate]) & (truth[rate] <= high))
        cell[f"{rate} width"] = np.mean(high - low)
    return cell


def cells(rng, trials=TRIALS):
    for (name, (design, shape, has_own_costs)), area, size in product(KINDS.items(), [0.8, 0.97], SIZES):
        study = Study(design, shape, area, *size)
        cell = figures(study, {"rule": "min_cost"}, has_own_costs, rng, trials)
        yield {"rule": "min_cost", "rows": name, "study": str(study)} | cell
    for (name, rule), (area, size) in product(RULES.items(), zip([0.9, 0.8], SIZES, strict=True)):
        study = Study("plain", "normal", area, *size)
        yield {"rule": name, "rows": "plain", "study": str(study)} | figures(study, rule, False, rng, trials)


def chosen_cutoffs(n, repeats):
    found = pl.DataFrame(list(cells(np.random.default_rng(0))))
    biases = pl.col("seen", "expected") * 100
    costs = found.filter(rule="min_cost").group_by("rows", maintain_order=True)
    ranges = costs.agg(biases.min().name.suffix(", from"), biases.max().name.suffix(", to"))
    table(
        "Median bias of the cheapest cutoff's cost, in percent",
        ranges.select("rows", "^seen.*$", "^expected.*$").to_dicts(),
    )
    intervals = found.group_by("rule", maintain_order=True).agg(
        (pl.col("expected") * 100).min().alias("lowest bias of the cost, %"),
        (pl.col("^.* covered$") * 100).min().name.suffix(", at least %"),
        pl.col("recall bias").max().alias("highest bias of recall"),
        pl.col("^.* width$").mean(),
    )
    table("A chosen cutoff's 95% intervals", intervals.to_dicts())
