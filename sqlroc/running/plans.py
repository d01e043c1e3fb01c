"""Speeds up a call on a frame, by standing in for one step of its macro. Every stand-in gives the same answer.

The stand-ins of sql/frames are temporary macros on a cursor of sqlroc's own, so they end with the call.
"""

from functools import cache
from typing import Any

import numpy as np
import polars as pl
import pyarrow as pa

from sqlroc.catalog.macros import needed_by, parse, read_sql
from sqlroc.catalog.quoting import Sql, literal, macro_call
from sqlroc.data.sources import Source
from sqlroc.udfs import kernels

SAMPLE_SIZE = FEW_ROWS = 20_000


def prepare(function: str, arguments: dict[str, Any], source: Source) -> None:
    frame, needed = source.frame, needed_by(function)
    if frame is None or not source.is_private:
        return
    if not needed & {"sqlroc_corners", "sqlroc_points_of_kept"}:
        return
    if "across" in arguments:  # The sweep takes it as one more group.
        arguments = arguments | {"group_by": [*arguments["group_by"], arguments["across"]]}
    groups, sample = arguments["group_by"], _sample(frame)
    is_small = frame.height < FEW_ROWS
    is_tied = not is_small and 2 * sample.select(arguments["score"], *groups).n_unique() < sample.height
    n_groups = sample.select(groups).n_unique() if groups else 1
    # NumPy takes no weights, sorts ties that DuckDB would merge, and pays for each group in Python.
    is_countable = source.view and "weight" not in arguments and not is_tied and 2 * n_groups < sample.height
    if is_countable and "sqlroc_corners" in needed and arguments.get("cluster") is None:
        _count_corners(arguments, source)
    elif is_small or is_tied:
        source.con.execute(_stand_ins("plain"))


def _sample(frame: pl.DataFrame) -> pl.DataFrame:
    return frame.gather_every(max(1, frame.height // SAMPLE_SIZE))


@cache
def _stand_ins(name: str) -> str:
    return "".join(macro.definition(temporary=True) for macro in parse(read_sql("frames", f"{name}.sql")))


def _count_corners(arguments: dict[str, Any], source: Source) -> None:
    groups, rows = arguments["group_by"], _checked_rows(arguments, source)
    score, is_pos = pl.col("score"), pl.col("is_pos")
    classes = {"pos": score.filter(is_pos).drop_nulls(), "neg": score.filter(~is_pos).drop_nulls()}
    if groups:
        lists = rows.group_by(groups).agg(**classes, n=pl.len())
    else:
        lists = rows.select(**{name: scores.implode() for name, scores in classes.items()}, n=pl.len())
    curves = kernels.each_group(kernels.corners, *lists.select("pos", "neg").to_arrow().columns)
    lengths = np.array([len(curve.score) for curve in curves])
    counted = {
        name: np.concatenate(column) if groups else column[0]
        for name, column in zip(kernels.Points._fields, zip(*curves, strict=True), strict=True)
    }
    counted["part"] = np.repeat(np.arange(len(curves), dtype=np.int32), lengths)
    n_pos, n_neg = (pl.col(name).list.len().cast(pl.Int64) for name in classes)
    sizes = lists.select(*groups, n_pos=n_pos, n_neg=n_neg, n_missing=pl.col("n") - n_pos - n_neg)
    source.con.register("sqlroc_counted", pa.table(counted))
    source.con.register("sqlroc_sizes", sizes.with_columns(part=pl.int_range(pl.len(), dtype=pl.Int32)).to_arrow())
    source.con.execute(
        "CREATE OR REPLACE TEMP MACRO sqlroc_counted_groups() AS TABLE "
        f"SELECT sqlroc_grp AS grp, * FROM sqlroc_keyed('sqlroc_sizes', {literal(groups)}); {_stand_ins('corners')}"
    )


def _checked_rows(arguments: dict[str, Any], source: Source) -> pl.DataFrame:
    """The groups, is_pos and score. Rows that are not plainly right go through the macros' own checks."""
    frame, label, score, groups = source.frame, arguments["label"], arguments["score"], arguments["group_by"]
    assert frame is not None
    if label in frame.columns and _are_truths(frame[label]) and _are_finite(frame[score]):
        scores = pl.col(score).cast(pl.Float64)
        turned = 0 - scores if arguments["lower_is_positive"] else scores
        return frame.select(*groups, is_pos=pl.col(label).cast(pl.Boolean), score=turned)
    given: list[object] = [source.view, label, score, [], 1, arguments["lower_is_positive"]]
    call = macro_call("sqlroc_input", given, {"extra": Sql(f"struct_pack({', '.join(groups)})") if groups else None})
    checked: pl.DataFrame = source.con.sql(f"SELECT {'unnest(extra), ' * bool(groups)}is_pos, score FROM {call}").pl()
    return checked


def _are_truths(labels: pl.Series) -> bool:
    return labels.dtype == pl.Boolean or (labels.dtype.is_integer() and bool(labels.is_between(0, 1).all()))


def _are_finite(scores: pl.Series) -> bool:
    return scores.dtype.is_float() and bool(scores.is_finite().all())
