"""The standalone auc on Spark in local mode, beside Spark ML's evaluator in its exact mode."""

import tempfile

import polars as pl
from harness import agree, race, table, workload

import sqlroc

SETTINGS = {
    "spark.driver.memory": "8g",
    "spark.driver.host": "127.0.0.1",
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.sql.shuffle.partitions": 8,
    "spark.ui.enabled": "false",
    "spark.ui.showConsoleProgress": "false",
}


def spark(n, repeats):
    from pyspark.ml.evaluation import BinaryClassificationEvaluator
    from pyspark.sql import SparkSession

    query = sqlroc.to_sql("auc", "t", "y", "s", dialect="spark")
    with tempfile.TemporaryDirectory() as folder, SparkSession.builder.config(map=SETTINGS).getOrCreate() as session:
        evaluator = BinaryClassificationEvaluator(rawPredictionCol="s", labelCol="y", numBins=0)

        def measure(name):
            path = f"{folder}/{name}.parquet"
            workload(name, n).cast({"y": pl.Float64}).write_parquet(path)
            rows = session.read.parquet(path)
            rows.createOrReplaceTempView("t")
            runners = {"Spark ML": lambda: evaluator.evaluate(rows), "sqlroc": lambda: session.sql(query).first().auc}
            seconds, answers = race(runners, repeats)
            agree(answers)
            return {"workload": name} | seconds | {"ratio": seconds["sqlroc"] / seconds["Spark ML"]}

        table(f"AUC on Spark {session.version}, seconds", map(measure, ["continuous", "3 decimals"]))
