"""A seeded simulation of what strains an AUC's variance: few or unequal clusters, and rare large differences."""

from itertools import product

import numpy as np
import polars as pl
from harness import table
from intervals import covers, rejects
from populations import scores
from scipy.special import ndtri

import sqlroc

TRIALS, GAP = 2000, 0.08
# The number of clusters, the standard deviation of their log sizes, and the rows in all.
CLUSTERS = {
    "3 clusters": (3, 0, 240), "10 clusters": (10, 0, 300), "50 clusters of very unequal size": (50, 1.5, 400),
    "3 positive clusters among 15": (15, 0, 300),
}  # fmt: skip


def frame_of(**columns):
    """From arrays with a row for each trial."""
    trial = np.indices(columns["y"].shape)[0]
    return pl.DataFrame({name: values.ravel() for name, values in (columns | {"trial": trial}).items()})


def clustered(rng, design, area, likeness):
    """The models a and b are equally good, and c is weaker. In a cluster, a class shares `likeness` of its noise."""
    n_clusters, spread, n = CLUSTERS[design]
    sizes = rng.lognormal(0, spread, (TRIALS, n_clusters))
    counts = rng.multinomial(n, sizes / sizes.sum(axis=1, keepdims=True))
    site = np.repeat(np.arange(counts.size), counts.ravel()).reshape(TRIALS, n)
    y = site % n_clusters < 3 if "positive" in design else rng.random(site.shape) < 0.25
    shared = rng.normal(size=(4, 2 * counts.size))[:, 2 * site + y]
    common, *own = likeness**0.5 * shared + (1 - likeness) ** 0.5 * rng.normal(size=shared.shape)
    a, b, c = (
        scores("normal", each, (common + noise) / 2**0.5, y)
        for each, noise in zip((area, area, area - GAP), own, strict=True)
    )
    return frame_of(site=site, y=y, a=a, b=b, c=c)


def twin_noise(rng, positives, negatives, correlation):
    y = rng.random((TRIALS, positives + negatives)) < positives / (positives + negatives)
    first, other = rng.normal(size=(2, *y.shape))
    return y, first, correlation * first + (1 - correlation**2) ** 0.5 * other


def crossing(rng, area, spread, correlation):
    """As above, but the positives' scores of b and c are `spread` times as scattered, so their curves cross a's."""
    y, first, second = twin_noise(rng, 15, 105, correlation)
    b, c = (np.where(y, spread * second + ndtri(each) * np.hypot(1, spread), second) for each in (area, area - GAP))
    return frame_of(y=y, a=scores("normal", area, first, y), b=b, c=c)


def hidden_kind(rng, area_before, correlation):
    """Both models have an AUC of 0.85, but on 3% of the positives a has 0.99 and c has `area_before`."""
    y, first, second = twin_noise(rng, 60, 120, correlation)
    is_rare = rng.random(y.shape) < 0.03
    a, c = (
        scores("normal", np.where(is_rare, area, 0.85), noise, y)
        for area, noise in [(0.99, first), (area_before, second)]
    )
    return frame_of(y=y, a=a, c=c), 0.03 * (0.99 - area_before)


def width(intervals, estimate):
    """The median width, as a multiple of what the estimates' true scatter calls for."""
    return (intervals["ci_high"] - intervals["ci_low"]).median() / (2 * ndtri(0.975) * intervals[estimate].std())


def comparisons(frame, difference, **given):
    weaker = sqlroc.compare_auc(frame, "y", "a", "c", group_by="trial", **given)
    figures = {
        "`compare_auc` covers": covers(weaker, difference), "its width": width(weaker, "difference"),
        "power": rejects(weaker["p_value"]), "NULL": weaker["p_value"].is_null().mean(),
    }  # fmt: skip
    if "b" in frame:
        equal = sqlroc.compare_auc(frame, "y", "a", "b", group_by="trial", **given)
        figures["rejects equal models"] = rejects(equal["p_value"])
    return figures


def cells(rng):
    for design, (area, likeness) in product(CLUSTERS, [(0.75, 0), (0.75, 0.1), (0.95, 0.5)]):
        frame = clustered(rng, design, area, likeness)
        found = sqlroc.auc_ci(frame, "y", "a", cluster="site", group_by="trial")
        alone = {"`auc_ci` covers": covers(found, area), "`auc_ci`'s width": width(found, "auc")}
        yield {"design": design} | comparisons(frame, GAP, cluster="site") | alone
    for shape in (0.8, 2, 0.5), (0.8, 3, 0.9), (0.9, 3, 0.5), (0.9, 2, 0.95):
        yield {"design": "Crossing curves, 15 positives"} | comparisons(crossing(rng, *shape), GAP)
    for kind in product((0.15, 0.5), (0.98, 1)):
        yield {"design": "A gain on 3% of 60 positives"} | comparisons(*hidden_kind(rng, *kind))


def hard_comparisons(n, repeats):
    figures = pl.DataFrame(list(cells(np.random.default_rng(0))))
    summary = figures.group_by("design", maintain_order=True).agg(
        pl.col("^.*covers$").min(), pl.col("rejects equal models", "NULL").max(), pl.col("power", "^.*width$").median()
    )
    rows = [
        {name: "" if value is None else format(value, "" if name == "design" else ".2f" if "width" in name else ".1%")
         for name, value in row.items()}
        for row in summary.select(figures.columns).to_dicts()
    ]  # fmt: skip
    table("The worst coverage and rejections, and the median width and power, at the level 0.95", rows)
