"""The Python functions on a frame, beside the fastest ways that others offer."""

import numpy as np
import polars as pl
import polars_ds
import rapidstats
import scors
from harness import agree, race, table, workload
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
    return {"call": f"`{call}`", "scores": name, "seconds": ours, "fastest peer": peer, "ratio": ours / seconds[peer]}


def python(n, repeats):
    def rows():
        for name in ["continuous", "0.5% positive", "3 decimals", "1,000 groups"]:
            yield beside_the_fastest("auc", name, auc_jobs(workload(name, n)), repeats)
        for call, jobs in other_jobs(workload("continuous", n)).items():
            yield beside_the_fastest(call, "continuous", jobs, repeats)

    table("Python on a frame", rows())


def small(n, repeats):
    frame = workload("continuous", 1000)
    jobs = {"auc": [], "youden_cutoff": [], "min_cost_cutoff": [1, 5], "roc_points": [], "confusion_at": []}
    seconds, _ = race(
        {name: lambda name=name: getattr(sqlroc, name)(frame, "y", "s", *jobs[name]) for name in jobs}, 25
    )
    table("A warm Python call on 1,000 rows, in ms", [{f"`{name}`": round(1000 * seconds[name]) for name in jobs}])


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
