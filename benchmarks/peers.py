"""The Python functions on a frame, beside the fastest ways that others offer."""

from functools import partial

import numpy as np
import polars as pl
import polars_ds
import rapidstats
import scors
from harness import agree, race, sizes, table, workload
from sklearn import metrics

import sqlroc


def auc_jobs(frame):
    if "g" in frame:
        n_pos = pl.col("y").sum().cast(pl.Float64)
        ranks = (pl.col("s").rank().filter("y").sum() - n_pos * (n_pos + 1) / 2) / (n_pos * (pl.len() - n_pos))
        return {
            "sqlroc": lambda: sqlroc.auc(frame, "y", "s", group_by="g")["auc"],
            "polars-ds": lambda: frame.group_by("g").agg(polars_ds.query_roc_auc("y", "s")).sort("g")[:, -1],
            "a Polars rank": lambda: frame.group_by("g").agg(ranks).sort("g")[:, -1],
        }
    y, s = frame["y"].to_numpy(), frame["s"].to_numpy()
    return {
        "sqlroc": lambda: sqlroc.auc(frame, "y", "s")["auc"].item(),
        "polars-ds": lambda: frame.select(polars_ds.query_roc_auc("y", "s")).item(),
        "rapidstats": lambda: rapidstats.metrics.roc_auc(frame["y"], frame["s"]),
        "scors": lambda: scors.roc_auc(y, s),
    }


def other_jobs(frame):
    y, s = frame["y"].to_numpy(), frame["s"].to_numpy()
    tp = pl.col("y").cum_sum()
    f1 = 2 * tp / (pl.int_range(1, pl.len() + 1) + pl.col("y").sum())
    return {
        "average_precision": {
            "sqlroc": lambda: sqlroc.average_precision(frame, "y", "s")["average_precision"].item(),
            "rapidstats": lambda: rapidstats.metrics.average_precision(frame["y"], frame["s"]),
            "scors": lambda: scors.average_precision(y, s),
        },
        "model_summary": {
            "sqlroc": lambda: sqlroc.model_summary(frame, "y", "s")["auc"].item(),
            "polars-ds": lambda: frame.select(polars_ds.query_binary_metrics("y", "s")).item()["roc_auc"],
        },
        "best_cutoff": {
            "sqlroc": lambda: sqlroc.best_cutoff(frame, "y", "s")["threshold"].item(),
            "a Polars sort": lambda: frame.sort("s", descending=True).select(pl.col("s").get(f1.arg_max())).item(),
        },
        "roc_points(max_points=1000)": {
            "sqlroc": lambda: sqlroc.roc_points(frame, "y", "s", 1000)["tpr"].max(),
            "polars-ds": lambda: frame.select(polars_ds.query_tpr_fpr("y", "s").struct.field("tpr").max()).item(),
        },
        "roc_points": {
            "sqlroc": lambda: sqlroc.roc_points(frame, "y", "s")["tpr"].to_numpy(),
            "scikit-learn": lambda: metrics.roc_curve(y, s, drop_intermediate=False)[1],
        },
    }


def beside_the_fastest(call, name, jobs, repeats):
    seconds, answers = race(jobs, repeats)
    agree(answers)
    ours = seconds.pop("sqlroc")
    peer = min(seconds, key=seconds.get)
    return {"call": f"`{call}`", "scores": name, "ms": 1000 * ours, "fastest peer": peer, "ratio": ours / seconds[peer]}


def python(n, repeats):
    def rows(size, turns):
        for name in ["continuous", "0.5% positive", "3 decimals"] + ["1,000 groups"] * (size >= 100_000):
            yield beside_the_fastest("auc", name, auc_jobs(workload(name, size)), turns)
        for call, jobs in other_jobs(workload("continuous", size)).items():
            yield beside_the_fastest(call, "continuous", jobs, turns)

    for size, turns in sizes(n, repeats):
        table(f"Python on a frame of {size:,} rows", rows(size, turns))


def scikit_learn_jobs(frame):
    """For each call: its arguments, the column to compare, and the same job in scikit-learn."""
    y, s, w = (frame[name].to_numpy() for name in "ysw")
    n_pos, n_neg = y.sum(), (~y).sum()

    def lowest(loss, **options):
        fpr, tpr, thresholds = metrics.roc_curve(y, s, **options)
        return thresholds[loss(fpr, tpr).argmin()]

    def minus_f1(fpr, tpr):
        return -2 * tpr * n_pos / (tpr * n_pos + fpr * n_neg + n_pos)

    return [
        ("auc", {}, "auc", lambda: metrics.roc_auc_score(y, s)),
        ("average_precision", {}, "average_precision", lambda: metrics.average_precision_score(y, s)),
        ("confusion_at", {}, "tp", lambda: metrics.confusion_matrix(y, s >= 0.5)[1, 1]),
        ("roc_points", {}, "tpr", lambda: metrics.roc_curve(y, s, drop_intermediate=False)[1]),
        ("pr_points", {}, "recall", lambda: metrics.precision_recall_curve(y, s)[1][::-1]),
        ("youden_cutoff", {}, "threshold", lambda: lowest(np.subtract)),
        ("corner_cutoff", {}, "threshold", lambda: lowest(lambda fpr, tpr: np.hypot(fpr, 1 - tpr))),
        ("min_cost_cutoff", {"cost_fp": 1, "cost_fn": np.pi}, "threshold",
            lambda: lowest(lambda fpr, tpr: fpr * n_neg - np.pi * tpr * n_pos)),
        ("best_cutoff", {}, "threshold", lambda: lowest(minus_f1)),
        ("auc", {"weight": "w"}, "auc", lambda: metrics.roc_auc_score(y, s, sample_weight=w)),
        ("youden_cutoff", {"weight": "w"}, "threshold", lambda: lowest(np.subtract, sample_weight=w)),
    ]  # fmt: skip


def everyday(n, repeats):
    rows = {}
    for size, turns in sizes(n, repeats):
        frame = workload("continuous", size).with_columns(w=np.random.default_rng(1).uniform(0.1, 3, size))
        for name, own, column, theirs in scikit_learn_jobs(frame):
            ours = partial(getattr(sqlroc, name), frame, "y", "s", **own)
            found = beside_the_fastest(name, "", {"sqlroc": lambda: ours()[column], "peer": theirs}, turns)
            call = found["call"] + ", with weights" * ("weight" in own)
            rows.setdefault(call, {"call": call})[f"{size:,} rows"] = f"{found['ms']:.3g} ms ({found['ratio']:.2f})"
    table("The everyday functions, and their time over scikit-learn's for the same job", rows.values())


def many_scores(n, repeats):
    rng, frame = np.random.default_rng(2), workload("continuous", 20_000)
    scores = {f"s{index}": frame["s"].to_numpy() + rng.normal(size=frame.height) for index in range(200)}
    frame, y = frame.with_columns(**scores), frame["y"].to_numpy()
    jobs = {
        "sqlroc": lambda: sqlroc.auc(frame, "y", list(scores))["auc"],
        "a scikit-learn loop": lambda: [metrics.roc_auc_score(y, each) for each in scores.values()],
    }
    table("200 scores on 20,000 rows", [beside_the_fastest("auc", "continuous", jobs, repeats)])


def bootstrap(n, repeats):
    frame = workload("continuous", n // 100)
    y, s = frame["y"].to_numpy(), frame["s"].to_numpy()

    def loop():
        for drawn in np.random.default_rng(0).integers(0, len(y), (200, len(y))):
            fpr, tpr, _ = metrics.roc_curve(y[drawn], s[drawn])
            np.argmax(tpr - fpr)

    jobs = {"`bootstrap_cutoff`": lambda: sqlroc.bootstrap_cutoff(frame, "y", "s", replicates=200), "a loop": loop}
    table(f"200 replicates of {frame.height:,} rows, seconds", [race(jobs, repeats)[0]])


def expressions(n, repeats):
    few, many = workload("continuous", 1000), workload("1,000 groups", n)
    y, s = few["y"].to_numpy(), few["s"].to_numpy()
    alone = {
        "sqlroc": lambda: few.select(sqlroc.expr.auc("y", "s")).item(),
        "scikit-learn": lambda: metrics.roc_auc_score(y, s),
    }
    grouped = {
        "sqlroc": lambda: many.group_by("g").agg(sqlroc.expr.auc("y", "s")).sort("g")[:, -1],
        "polars-ds": auc_jobs(many)["polars-ds"],
    }
    rows = [beside_the_fastest("expr.auc", "1,000 rows", alone, 200)]
    table("Polars expressions", [*rows, beside_the_fastest("expr.auc", "1,000 groups", grouped, repeats)])
