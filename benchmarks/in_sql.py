"""Every function, aggregate and view in pure SQL, measured in sorts of the same rows."""

import subprocess
import sys
import tempfile

import numpy as np
import polars as pl
from harness import database, race, sizes, table, workload

import sqlroc
from sqlroc.catalog.declarations import DECLARED, Role
from sqlroc.catalog.macros import table_macro
from sqlroc.catalog.view_queries import VIEWS

SORT = "SELECT sum(r) FILTER (y) FROM (SELECT y, row_number() OVER (ORDER BY s) AS r FROM t)"
GROUPS = "group_by := ['g']"

FUNCTIONS = [
    "confusion_at(t, y, s)", "youden_cutoff(t, y, s)", "best_cutoff(t, y, s, min_recall := 0.8)",
    "best_cutoff(t, y, s, maximize := 'specificity', min_recall := 0.95, confidence := 0.95)",
    "best_cutoff(t, y, s, maximize := 'recall', min_precision := 0.8, confidence := 0.95)",
    "calibration_table(t, y, s, strategy := 'quantile')",
    "min_cost_cutoff(t, y, s, 1, 5)", "compare_cutoffs(t, y, s, cost_fp := 1, cost_fn := 5)",
    "roc_points(t, y, s, max_points := 1000)", "threshold_sweep(t, y, s, thresholds := threshold_grid(100))",
    "gains_table(t, y, s)", "decision_curve(t, y, s)", "calibration_table(t, y, s)",
    "youden_cutoff(t, y, s, weight := w)", "min_cost_cutoff(t, y, s, 1, amount)", "youden_cutoff(t, y, 1e6 + s)",
    "youden_cutoff(t, y, near_one)", f"youden_cutoff(t, y, s, {GROUPS})",
    f"roc_points(t, y, s, max_points := 1000, {GROUPS})",
    "auc(t, y, s)", "auc(t, y, rounded)", "auc(t, y, s, weight := w)", "average_precision(t, y, s)",
    "partial_auc(t, y, s, 0.1)", "auc_ci(t, y, s)", "model_summary(t, y, s)",
]  # fmt: skip
HEAVY = [
    "roc_points(t, y, s)", "roc_hull(t, y, s)", "review_band(t, y, s, 2, 5, 0.5, max_reviewed := 500000)",
    "roc_average(t, y, s, 'fold')", "validate_cutoff(t, y, s, 'fold')", "compare_auc(t, y, s, near_one)",
    "auc_ci(t, y, s, cluster := 'customer')", "youden_cutoff(t, y, heavy_tails)", "youden_cutoff(t, flat, place)",
    "youden_cutoff(t, y, s, group_by := ['customer'])", "validate_cutoff(t, y, s)",
]  # fmt: skip


def wide_table(n):
    rng, frame = np.random.default_rng(1), workload("continuous", n)
    logit, place = (pl.col("s") / (1 - pl.col("s"))).log(), rng.permutation(n)
    return database(
        frame.with_columns(
            rounded=pl.col("s").round(3), near_one=1 - (-8 - 2 * logit).exp(),
            heavy_tails=(6 * logit).exp() * logit.sign(),
            place=place / n, flat=place % 6 == 0, w=rng.uniform(0.1, 3, n), amount=rng.lognormal(1, 1, n).round(2),
            g=rng.integers(0, 20, n), fold=rng.integers(0, 5, n), customer=rng.integers(0, n // 100, n),
        )
    )  # fmt: skip


def in_sorts(con, jobs, repeats):
    """Each job takes turns with a sort, so that the machine's moods fall on both."""
    for name, job in jobs.items():
        run = job if callable(job) else lambda: con.sql(job).pl().height
        seconds, _ = race({"sort": lambda: con.sql(SORT).fetchall(), "job": run}, repeats)
        yield {"call": f"`{name}`", "seconds": seconds["job"], "sorts": seconds["job"] / seconds["sort"]}


def interfaces(n, repeats):
    """A few calls through each way into SQL. On few rows, nearly all of the time is planning."""
    calls = ["auc(t, y, s)", "youden_cutoff(t, y, s)", "roc_points(t, y, s, max_points := 1000)", "t_summary", "t_roc"]
    queries = [*(f"FROM {call}" for call in calls), "SELECT auc(y, s) FROM t"]
    rows = {query: {"query": f"`{query}`"} for query in queries}
    for size, turns in sizes(n, repeats):
        con = database(workload("continuous", size))
        sqlroc.create_views(con, "t", "y", "s")
        seconds, _ = race({query: lambda query=query: con.sql(query).pl() for query in queries}, turns)
        for query in queries:
            rows[query][f"{size:,} rows"] = round(1000 * seconds[query])
    table("SQL at each size, in ms", rows.values())


def functions(n, repeats):
    table("Table forms", in_sorts(wide_table(n), {call: f"FROM {call}" for call in FUNCTIONS}, repeats))


def heavy(n, repeats):
    table("Heavier calls and hard inputs", in_sorts(wide_table(n), {call: f"FROM {call}" for call in HEAVY}, repeats))


def others(n, repeats):
    """Every declared function that the lists above leave out, with columns chosen by role."""
    by_role = {
        Role.OUTCOME: "y", Role.CLASS: "y", Role.SCORE: "s", Role.NUMBER: "place", Role.NUMBERS: ["s", "place"],
        Role.COST: "amount", Role.KEY: "fold", Role.KEYS: ["fold"],
    }  # fmt: skip
    constants = {"classes": [True, False], "cutoffs": "chosen", "reference": 0, "max_flagged": n // 100, "width": 0.01}
    con, calls = wide_table(n), {}
    con.execute("CREATE TABLE chosen AS FROM youden_cutoff(t, y, s)")
    timed = {call.partition("(")[0] for call in FUNCTIONS + HEAVY} | {"bootstrap_cutoff"}
    for name, function in DECLARED.items():
        if name not in timed and name in sqlroc.__all__:
            required = table_macro(name).required[1:]
            columns = {each: by_role[function.roles[each]] for each in required if each not in constants}
            given = function.bind(columns, lambda column, *_: column)
            given |= {each: constants[each] for each in required if each in constants}
            calls[name] = f"FROM {function.call('t', given)}"
    table("The other functions", in_sorts(con, calls, repeats))


def aggregates(n, repeats):
    con = wide_table(n)
    calls = ["auc(y, s)", "youden_cutoff(y, s)", "confusion_at(y, s)", "auc(y, s, weight := w)"]
    calls += ["youden_cutoff(y, s, weight := w)", "confusion_at(y, s, weight := w)"]
    queries = {call: f"SELECT {call} FROM t" for call in calls}
    table("Aggregate forms", in_sorts(con, queries, repeats))
    sqlroc.register(con)
    table("The same after register", in_sorts(con, queries, repeats))


def views(n, repeats):
    con = database(workload("1,000 groups", n).with_columns(pl.col("g") % 20))
    sqlroc.create_views(con, "t", "y", "s", group_by="g")
    queries = {f"_{view}": f"FROM t_{view}" for view in VIEWS}
    queries |= {f"_{view} WHERE g = 7": f"FROM t_{view} WHERE g = 7" for view in ("summary", "roc", "cutoffs")}
    table("Views of 20 groups", in_sorts(con, queries, repeats))


def command(n, repeats):
    frame = workload("continuous", n)
    with tempfile.TemporaryDirectory() as folder:
        frame.write_parquet(f"{folder}/rows.parquet")
        frame.write_csv(f"{folder}/rows.csv")

        def evaluate(*own):
            options = ["--label=y", "--score=s", "--cost-fp=1", "--cost-fn=5"]
            arguments = [sys.executable, "-m", "sqlroc", "evaluate", *own, *options]
            return lambda: subprocess.run(arguments, cwd=folder, check=True, capture_output=True)

        calls = ["rows.parquet", "rows.parquet --html report.html", "rows.csv"]
        jobs = {f"evaluate {call}": evaluate(*call.split()) for call in calls}
        table("The command line, with costs", in_sorts(database(frame), jobs, repeats))
