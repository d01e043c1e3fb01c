"""Standalone SQL on other engines, each on this machine: beside Spark ML, and beside a hand-written window query."""

import sys
from pathlib import Path

import polars as pl
from harness import agree, race, table, workload

import sqlroc

sys.path += [str(Path(__file__).parents[1] / folder) for folder in ("tests", "tests/engines")]
import servers

WORKLOADS = ["continuous", "3 decimals"]

# Youden's cutoff as one would write it, without any check.
BY_HAND = """
SELECT s AS threshold
FROM (
    SELECT s, count(CASE WHEN y THEN 1 END) OVER w AS tp, count(*) OVER w AS flagged FROM {table}
    WINDOW w AS (ORDER BY s DESC)
) AS swept
CROSS JOIN (SELECT count(CASE WHEN y THEN 1 END) AS n_pos, count(*) AS n FROM {table}) AS totals
ORDER BY tp * (n - n_pos) - (flagged - tp) * n_pos DESC, s DESC
LIMIT 1
"""
CALLS = {
    "auc": ("auc", {}),
    "youden_cutoff": ("youden_cutoff", {}),
    "roc_points, 1,000": ("roc_points", {"max_points": 1000}),
}


def measure(engine, source, peers, repeats):
    def runner(function, arguments):
        query = sqlroc.to_sql(function, source, "y", "s", dialect=engine.dialect, **arguments)
        return lambda: engine.run(query)[0, 0]

    seconds, answers = race(peers | {name: runner(*call) for name, call in CALLS.items()}, repeats)
    for peer in peers:
        agree({name: answers[name] for name in (peer, "auc" if peer == "Spark ML" else "youden_cutoff")})
    return seconds


def by_hand(engine, source):
    return {"Youden by hand": lambda: engine.run(BY_HAND.format(table=source))[0, 0]}


def spark(n, repeats):
    from pyspark.ml.evaluation import BinaryClassificationEvaluator

    with servers.spark({"spark.driver.memory": "8g", "spark.sql.shuffle.partitions": 8}) as engine:
        evaluator = BinaryClassificationEvaluator(rawPredictionCol="s", labelCol="y", numBins=0)

        def row(name):
            source = engine.load(workload(name, n).cast({"y": pl.Float64}))
            peer = {"Spark ML": lambda: evaluator.evaluate(engine.session.table(source))}
            return {"scores": name} | measure(engine, source, peer, repeats)

        table(f"Spark {engine.session.version}, seconds", map(row, WORKLOADS))


def postgres(n, repeats):
    with servers.postgres() as engine:

        def row(name):
            source = engine.load(workload(name, n), "t")
            engine.con.execute(f"VACUUM {source}")
            return {"scores": name} | measure(engine, source, by_hand(engine, source), repeats)

        table(f"PostgreSQL {engine.con.info.server_version // 10000}, seconds", map(row, WORKLOADS))


def trino(n, repeats):
    """Trino draws the rows itself, from the same distributions."""
    labels = f"SELECT random() < 0.3 AS y FROM UNNEST(sequence(1, 2000)), UNNEST(sequence(1, {n // 2000}))"
    score = "1 / (1 + exp(1 - IF(y, 1.2, 0) - inverse_normal_cdf(0, 1, greatest(random(), 1e-300))))"
    with servers.trino(["-Xmx12g"]) as engine:

        def row(name):
            source = f"default.t{WORKLOADS.index(name)}"
            s = score if name == "continuous" else f"round({score}, 3)"
            engine.execute(f"CREATE TABLE {source} AS SELECT y, {s} AS s FROM ({labels})")
            return {"scores": name} | measure(engine, source, by_hand(engine, source), repeats)

        table(f"Trino {engine.execute('SELECT version()')[0][0]}, seconds", map(row, WORKLOADS))
