"""Chooses how a call on a frame runs. Every way gives the same answer.

An everyday function needs no query. For the others, a stand-in of sql/frames may replace one step of the macro. It is
a temporary macro on a cursor of sqlroc's own, so it ends with the call.
"""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cache
from typing import Any

import numpy as np
import polars as pl

from sqlroc.catalog.macros import needed_by, parse, read_sql
from sqlroc.catalog.names import find, listed
from sqlroc.catalog.quoting import literal
from sqlroc.connections.sessions import refuse_fork
from sqlroc.data.sources import Needs, Source
from sqlroc.running import counts, groups
from sqlroc.running.everyday import READERS
from sqlroc.running.groups import Unusual

FEW_ROWS = 20_000  # On fewer, planning a query takes longer than running it.

# These read the corners of the caller's own groups.
_READ_CORNERS = (
    *("auc_ci", "average_precision_ci", "partial_auc", "model_summary", "compare_groups", "labels_needed"),
    "isotonic_calibration",
)


def without_query(
    function: str, frame: pl.DataFrame, needs: Needs, arguments: Mapping[str, Any], models: Sequence[Any], classes: Any
) -> tuple[pl.DataFrame, np.ndarray[Any, Any]] | None:
    """The result with its groups under their aliases, and each row's model by number. None leaves it to the macro."""
    refuse_fork()
    names = frame.columns
    columns = {
        alias: frame.select(each).to_series()
        if isinstance(each, pl.Expr)
        else frame.to_series(find(each, names, exact=True))
        for alias, each in needs.columns.items()
    }
    if any(len(column) != frame.height for column in columns.values()):  # A constant expression has one value.
        return None
    with suppress(Unusual):
        keys, each_group = groups.split(columns, arguments, models, classes)
        result, lengths = READERS[function](each_group, arguments)
        model, key = np.divmod(np.repeat(np.arange(len(each_group)), lengths), len(each_group) // len(models))
        return keys[key].hstack(result) if keys.width else result, model
    return None


def prepare(function: str, arguments: dict[str, Any], source: Source, model: Any, classes: Any) -> None:
    frame, needed = source.frame, needed_by(function)
    if frame is None or not source.is_private or not needed & {"sqlroc_corners", "sqlroc_points_of_kept"}:
        return
    source.con.execute("DROP MACRO TABLE IF EXISTS temp.main.sqlroc_corners")  # It held an earlier score's counts.
    # The sweep takes `across` as one more group. NumPy counts no squared weights, and knows no clusters or pools.
    keys = [*arguments["group_by"], *filter(None, [arguments.get("across")])]
    is_plain = not arguments.keys() & {"weight", "cluster"} and len(listed(arguments.get("reference"))) <= 1
    if function in _READ_CORNERS and source.view and is_plain:
        with suppress(Unusual):
            _count_corners(source, keys, *groups.split(frame.to_dict(), {"group_by": keys}, [model], classes))
            return
    if frame.height < FEW_ROWS:
        source.con.execute(_stand_ins("plain"))


def _count_corners(source: Source, names: list[str], keys: pl.DataFrame, each_group: list[groups.Group]) -> None:
    curves = groups.each_of(each_group, lambda group: counts.of(group, "corners"))
    totals = [
        {"part": part, "n_pos": curve["n_pos"], "n_neg": curve["n_neg"], "n_missing": group.n_missing}
        for part, (group, curve) in enumerate(zip(each_group, curves, strict=True))
    ]
    numbered = [curve | {"part": np.int32(part)} for part, curve in enumerate(curves)]
    source.con.register(
        "sqlroc_counted", counts.table(numbered, ["part", "score", "pos", "neg", "tp", "fp"]).to_arrow()
    )
    source.con.register("sqlroc_totals", pl.DataFrame(totals).hstack(keys).to_arrow())
    source.con.execute(
        "CREATE OR REPLACE TEMP MACRO sqlroc_counted_groups() AS TABLE "
        f"SELECT sqlroc_grp AS grp, * FROM sqlroc_keyed('sqlroc_totals', {literal(names)}); {_stand_ins('corners')}"
    )


@cache
def _stand_ins(name: str) -> str:
    return "".join(macro.definition(temporary=True) for macro in parse(read_sql("frames", f"{name}.sql")))
