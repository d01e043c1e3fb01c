"""A seeded simulation of audits by score: every flagged row has a label, and one in so many of the others."""

from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np
import polars as pl
from harness import sigmoid, table
from intervals import covers, rejects
from populations import Study
from scipy.special import ndtr, ndtri

import sqlroc

TRIALS, BOOTSTRAP_TRIALS, REPLICATES = 1000, 100, 100
WEIGHTS = {"weight": "weight", "weight_kind": "sampling"}
BY_TRIAL = WEIGHTS | {"group_by": "trial"}
EDGES = [0.01, 0.05, 0.2]


@dataclass(frozen=True)
class Audit:
    area: float
    prevalence: float
    one_in: int
    n_rows: int  # before the audit

    def __str__(self):
        return f"AUC {self.area}, {self.prevalence:.1%} of {self.n_rows:,}, 1 in {self.one_in}"

    @cached_property
    def population(self):
        positives = round(self.n_rows * self.prevalence)
        return Study("plain", "normal", self.area, positives, self.n_rows - positives)

    @property
    def shift(self):
        return 2**0.5 * ndtri(self.area)

    def threshold(self, times):
        """The one that flags so many times as many rows as there are positives. The audit's own has 2."""
        curve = self.population.curve
        return float(
            curve.thresholds[np.argmin(abs(curve.at(curve.thresholds)["flag_rate"] - times * self.prevalence))]
        )

    def samples(self, rng, trials):
        """The audit follows model a. The model b is as good, and c is weaker. Half of their noise is shared."""
        is_pos, is_flagged = np.array([[True, True, False, False], [True, False, True, False]])
        passed = ndtr(self.threshold(2) - self.shift * is_pos)
        low, high = np.where(is_flagged, passed, 0), np.where(is_flagged, 1, passed)
        weight = np.where(is_flagged, 1, self.one_in)
        expected = self.n_rows * np.where(is_pos, self.prevalence, 1 - self.prevalence) * (high - low) / weight
        trial, cell = np.divmod(np.repeat(np.arange(4 * trials), rng.poisson(expected, (trials, 4)).ravel()), 4)
        y, noise = is_pos[cell], ndtri(rng.uniform(low[cell], high[cell]))
        b, c = noise / 2 + 0.75**0.5 * rng.normal(size=(2, len(y)))
        weaker = 2**0.5 * ndtri(self.population.weaker_area)
        models = {"a": noise + self.shift * y, "b": b + self.shift * y, "c": c + weaker * y}
        return pl.DataFrame({"trial": trial, "y": y, "weight": weight[cell], "shop": rng.random(len(y)) < 0.3} | models)


DESIGNS = [(0.002, 10, 6000), (0.002, 200, 50_000), (0.01, 100, 12_000), (0.05, 10, 2000), (0.05, 200, 6000)]
AUDITS = [Audit(area, *design) for area, design in product((0.8, 0.97), DESIGNS)]


def interval(name, found, truth):
    return f"{name} covers", covers(found, truth), (found["ci_high"] - found["ci_low"]).median()


def areas(audit, frame):
    study = audit.population
    yield interval("`auc_ci`", sqlroc.auc_ci(frame, "y", "a", **BY_TRIAL), study.curve.auc)
    found = sqlroc.average_precision_ci(frame, "y", "a", **BY_TRIAL)
    yield interval("`average_precision_ci`", found, study.curve.average_precision)
    equal, weaker = (sqlroc.compare_auc(frame, "y", "a", other, **BY_TRIAL) for other in "bc")
    yield interval("`compare_auc`", weaker, study.area - study.weaker_area)
    yield "`compare_auc` rejects", rejects(equal["p_value"]), rejects(weaker["p_value"])


def rates(audit, frame):
    """At the audit's threshold, a stricter one and a looser one."""
    for threshold in map(audit.threshold, (2, 0.5, 4)):
        found = sqlroc.confusion_ci(frame, "y", "a", threshold, **BY_TRIAL)
        for (metric,), intervals in found.partition_by("metric", as_dict=True).items():
            kind = "ratios" if metric in ("lr_pos", "lr_neg", "dor") else "other rates"
            kind = metric if metric in ("recall", "precision") else kind
            name, share, width = interval(
                f"`confusion_ci` of {kind}", intervals, audit.population.curve.at(threshold)[metric]
            )
            yield name, share, None if kind == "ratios" else width
    at = audit.threshold(2)
    equal, weaker = (sqlroc.swap_set(frame, "y", "a", other, at, at, **BY_TRIAL) for other in "bc")
    for column in "p_value", "p_value_pos", "p_value_neg":
        yield "`swap_set` rejects", rejects(equal[column]), rejects(weaker[column]) if column == "p_value_pos" else None


def groups(audit, frame):
    """Shops differ in nothing. For the power, one of them has the weaker model."""
    at, curve = audit.threshold(2), audit.population.curve
    frame = frame.with_columns(mixed=pl.when("shop").then("c").otherwise("a"))
    equal, weaker = (sqlroc.compare_groups(frame, "y", s, "shop", False, at, **BY_TRIAL) for s in ("a", "mixed"))
    for (metric,), tests in equal.partition_by("metric", as_dict=True).items():
        power = rejects(weaker.filter(metric=metric)["p_value"]) if metric == "auc" else None
        yield "`compare_groups` rejects", rejects(tests["p_value"]), power
        yield interval("`compare_groups`", tests, 0)
    equal, weaker = (
        sqlroc.error_slices(frame, "y", s, ["shop"], at, **BY_TRIAL).filter(value="true") for s in ("a", "mixed")
    )
    yield "`error_slices` rejects", rejects(equal["p_value"]), rejects(weaker["p_value"])
    ends = equal.select(ci_low="error_rate_low", ci_high="error_rate_high")
    yield interval("`error_slices`", ends, 1 - curve.at(at)["accuracy"])


def calibration(audit, frame):
    """Normal scores become true probabilities by Bayes' rule. For the power, their odds are a third of those."""
    offset = np.log(audit.prevalence / (1 - audit.prevalence)) - audit.shift**2 / 2
    logits = audit.shift * frame["a"].to_numpy() + offset
    frame = frame.with_columns(p=sigmoid(logits), low=sigmoid(logits - np.log(3)))
    true, low = (sqlroc.calibration_summary(frame, "y", p, **BY_TRIAL) for p in ("p", "low"))
    for column in true.select("^p_value.*$").columns:
        yield "`calibration_summary` rejects", rejects(true[column]), rejects(low[column])
    edges = (np.log(np.divide(EDGES, np.subtract(1, EDGES))) - offset) / audit.shift
    cuts = audit.population.curve.at(np.r_[-np.inf, edges, np.inf])
    truths = -np.diff(cuts["fn"]) / np.diff(cuts["flag_rate"])
    found = sqlroc.calibration_table(frame, "y", "p", edges=EDGES, **BY_TRIAL)
    for (number,), intervals in found.partition_by("bin", as_dict=True).items():
        if intervals.height > 0.9 * TRIALS:
            yield interval("`calibration_table`", intervals, truths[number - 1])


def bootstraps(audit, frame):
    frame, curve = frame.filter(pl.col("trial") < BOOTSTRAP_TRIALS), audit.population.curve
    for rule, merit in [
        ({}, curve.recall - curve.fpr),
        ({"rule": "best", "maximize": "specificity", "min_recall": 0.8}, (curve.recall >= 0.8) * (2 - curve.fpr)),
    ]:
        found = sqlroc.bootstrap_cutoff(frame, "y", "a", replicates=REPLICATES, **BY_TRIAL, **rule)
        ends = found.drop_nulls("threshold").select(
            pl.col("ci_low").fill_null(-np.inf), pl.col("ci_high").fill_null(np.inf)
        )
        yield "`bootstrap_cutoff` covers", covers(ends, curve.thresholds[np.argmax(merit)]), None


def cells(rng):
    for audit in AUDITS:
        frame = audit.samples(rng, TRIALS)
        for measure in areas, rates, groups, calibration, bootstraps:
            yield from ((str(audit), *figure) for figure in measure(audit, frame))


def audits(n, repeats):
    schema = {"audit": pl.String, "name": pl.String, "share": pl.Float64, "beside": pl.Float64}
    figures, rows = pl.DataFrame(list(cells(np.random.default_rng(0))), schema, orient="row"), []
    for (name,), group in figures.drop_nulls("share").group_by("name", maintain_order=True):
        ranked, beside = group.sort("share", descending="rejects" in name), group["beside"].median()
        rows.append({
            "how often": name, "worst": f"{ranked['share'][0]:.1%}", "median": f"{ranked['share'].median():.1%}",
            "median width or power": "" if beside is None else format(beside, ".0%" if "rejects" in name else ".2g"),
            "worst cell": ranked["audit"][0],
        })  # fmt: skip
    table("Audits by score, at the level 0.95", rows)
