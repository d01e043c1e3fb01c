"""The intervals of recall and specificity at an evaluation's cutoffs."""

from collections.abc import Iterator
from contextlib import ExitStack
from typing import TYPE_CHECKING

import polars as pl

import sqlroc
from sqlroc.catalog.names import refuse_clashes
from sqlroc.catalog.quoting import identifier, literal, macro_call
from sqlroc.cli.request import CLUSTER, LABEL, ONE_ROW, SQUARED_WEIGHT, TABLE
from sqlroc.data.sources import lend

if TYPE_CHECKING:
    from sqlroc.cli.evaluation import Evaluation

RATES = ["recall", "specificity"]  # those with intervals
INTERVALS = [f"{rate}_{end}" for rate in RATES for end in ("low", "high")]
COUNTS = ["tp", "fp", "fn", "tn"]
DECIDED_ROWS = "sqlroc_decided_rows"


def with_intervals(evaluation: "Evaluation", cutoffs: pl.DataFrame) -> pl.DataFrame:
    """Adds those of recall and specificity. Only clusters and sampling weights need another look at the rows."""
    if not evaluation.request.has_intervals:
        return cutoffs
    if evaluation.request.cluster:
        return evaluation.beside(cutoffs, pl.concat(_clustered(evaluation, cutoffs)))
    kind = evaluation.request.weight_kind or "frequency"

    def counts_by(weight: str) -> pl.DataFrame:
        if kind == "frequency" or cutoffs["threshold"].is_null().all():
            return cutoffs
        found = evaluation.confusion_at_cutoffs(cutoffs.drop_nulls("threshold"), weight=weight)
        on = [*evaluation.request.keys, "threshold"]
        return cutoffs.drop(COUNTS).join(found, on, "left", nulls_equal=True, maintain_order="left")

    squares = counts_by(SQUARED_WEIGHT).select(pl.col(COUNTS).name.suffix("2"))
    rows = counts_by(ONE_ROW).select(pos_rows=pl.col("tp") + pl.col("fn"), neg_rows=pl.col("fp") + pl.col("tn"))
    cells = pl.concat([cutoffs.select(COUNTS), squares, rows], how="horizontal")
    with ExitStack() as cleanup:
        table = lend(evaluation.con, cells.with_row_index("grp").with_columns(has_probabilities=True), cleanup)
        intervals = evaluation.con.sql(f"FROM {macro_call('sqlroc_cell_intervals', [table, kind], {})}").pl()
    refuse_clashes([*evaluation.request.keys, *intervals.columns])
    return cutoffs.hstack(intervals.select(pl.when(cutoffs["threshold"].is_not_null()).then(pl.all()).name.keep()))


def _clustered(evaluation: "Evaluation", cutoffs: pl.DataFrame) -> Iterator[pl.DataFrame]:
    """Those of confusion_ci at one threshold for each curve. It takes one for all, so it is given the flags."""
    request = evaluation.request
    for score in request.scores:
        own = evaluation.of_score(cutoffs, score).with_row_index("sqlroc_curve")
        value, lower = f"r.{identifier(score)}", literal(score in request.lower_is_positive)
        same_group = [f"r.{key} IS NOT DISTINCT FROM c.{key}" for key in map(identifier, request.group_by)]
        weight = f"r.{identifier(request.weight)}" if request.weight else "1"
        evaluation.on_step("confusion_ci")
        with ExitStack() as cleanup:
            evaluation.con.execute(f"""
                CREATE OR REPLACE TEMP VIEW {DECIDED_ROWS} AS
                SELECT
                    c.sqlroc_curve, r.{LABEL}, r.{CLUSTER}, {weight} AS weight,
                    sqlroc_turn(sqlroc_score({value}), {lower})
                        >= sqlroc_cut(c.threshold, sqlroc_is_float({value}), {lower}) AS flagged
                FROM {TABLE} AS r JOIN {identifier(lend(evaluation.con, own, cleanup))} AS c
                    ON {" AND ".join(["c.threshold IS NOT NULL", *same_group])}
            """)
            found = sqlroc.confusion_ci(
                DECIDED_ROWS,
                LABEL,
                "flagged",
                0.5,
                group_by="sqlroc_curve",
                weight="weight",
                con=evaluation.con,
                **request.design,
            )
        ends = found.group_by("sqlroc_curve").agg(
            pl.col(f"ci_{end}").filter(metric=rate).first().alias(f"{rate}_{end}")
            for rate in RATES
            for end in ("low", "high")
        )
        yield own.join(ends, "sqlroc_curve", "left").select(*evaluation.key_columns(), *INTERVALS)


def widened_for_clusters(evaluation: "Evaluation", expected: pl.DataFrame, chosen: pl.DataFrame) -> pl.DataFrame:
    """validate_cutoff knows no clusters. Its intervals grow to span the clustered ones, as seen and as expected."""
    seen = with_intervals(evaluation, chosen)
    seen = seen.select(*evaluation.key_columns(), pl.col(*RATES, *INTERVALS).name.prefix("sqlroc_seen_"))
    ends = []
    for rate in RATES:
        shift = pl.col(rate) - pl.col(f"sqlroc_seen_{rate}")
        for name, outermost in (f"{rate}_low", pl.min_horizontal), (f"{rate}_high", pl.max_horizontal):
            end = pl.col(f"sqlroc_seen_{name}")
            ends.append(pl.when(end.is_not_null()).then(outermost(name, end, end + shift).clip(0, 1)).alias(name))
    return evaluation.beside(expected, seen).with_columns(ends).drop("^sqlroc_seen_.*$")
