"""Runs a table macro for a Python function: maps its arguments to SQL, and its result back."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

import polars as pl

from sqlroc import frames, own_metrics, plans
from sqlroc.errors import SqlrocError, translated_errors
from sqlroc.labels import label_expression
from sqlroc.macros import table_macro
from sqlroc.names import find, listed
from sqlroc.quoting import Sql, literal, macro_call
from sqlroc.sources import Column, Needs, Role, Source, lend, meet_half_floats, open_source

Columns: TypeAlias = Column | Iterable[Column]
Cost: TypeAlias = float | Column
Direction: TypeAlias = bool | Iterable[bool]
WeightKind: TypeAlias = Literal["frequency", "sampling"]


class _LeftOut(float):
    """Shows as 0.5 in a signature, yet can be told from a 0.5 that the caller gave."""


DEFAULT_THRESHOLD: float = _LeftOut(0.5)

COSTS = ("cost_fp", "cost_fn", "cost_tp", "cost_tn", "cost_review")
KEYS = ("fold", "model", "cluster")
_VALUES: dict[str, Role] = {
    "label": "label", "actual": "label", "predicted": "label", "score_a": "number", "score_b": "number",
}  # fmt: skip
_WHOLE_ROWS = ("misclassified", "apply_cutoffs")


@dataclass
class Model:
    name: str
    score: str
    lower_is_positive: bool | None


def call(function: str, given: dict[str, Any]) -> pl.DataFrame:
    """`given` is the Python function's arguments by name."""
    given = {name: value for name, value in given.items() if value is not DEFAULT_THRESHOLD}
    data, con = given.pop("data"), given.pop("con")
    positive, negative = given.pop("positive", None), given.pop("negative", None)
    needs = Needs(whole=function in _WHOLE_ROWS)
    with translated_errors(), ExitStack() as cleanup:
        compares = not isinstance(given.get("score"), str | pl.Expr)
        models = _models(given, needs)
        arguments = _sql_arguments(given, needs)
        source = cleanup.enter_context(open_source(data, needs, con))
        if "label" in arguments and function != "multiclass_auc":
            weight = arguments.get("weight")
            arguments["label"] = label_expression(
                source.con, source.query, arguments["label"], weight, positive, negative
            )
        scores = [*(model.score for model in models), arguments.get("score_a"), arguments.get("score_b")]
        meet_half_floats(source, scores, _thresholds(arguments))
        if "cutoffs" in arguments:
            arguments["cutoffs"] = _lend_cutoffs(arguments, needs, source, cleanup)
        if callable(arguments.get("maximize")):
            function = "sqlroc_custom_best_cutoff"
            arguments["maximize"] = cleanup.enter_context(own_metrics.borrow(arguments["maximize"]))

        if not models:
            result = _run(function, arguments, source)
        elif not compares:
            result = _run_model(function, arguments, source, models[0])
        elif function == "roc_hull":
            result = _hull_of_models(arguments, source, models)
        else:
            results = [_run_model(function, arguments, source, model) for model in models]
            result = pl.concat(
                each.select(pl.lit(model.name).alias("sqlroc_model"), pl.all())
                for model, each in zip(models, results, strict=True)
            )
        return _with_real_names(result, arguments, needs, source)


def _models(given: dict[str, Any], needs: Needs) -> list[Model]:
    """Takes the scores and their directions out of `given`."""
    if "score" not in given:
        return []
    aliases = [needs.add(score, "number", "score") for score in listed(given.pop("score"))]
    names = [needs.name(alias) for alias in aliases]
    direction = given.pop("lower_is_positive")
    if direction is None:  # apply_cutoffs then takes that of the cutoffs.
        return [Model(name, alias, None) for name, alias in zip(names, aliases, strict=True)]
    directions = list(direction) if isinstance(direction, Iterable) else [direction] * len(aliases)
    if not names or len(set(names)) < len(names):
        raise SqlrocError(f"score is {names}, but must be one or more columns with different names.")
    if len(directions) != len(names) or any(each not in (True, False) for each in directions):
        raise SqlrocError(f"lower_is_positive is {direction!r}, but must be True, False or one of them for each score.")
    return [Model(*model) for model in zip(names, aliases, map(bool, directions), strict=True)]


def _sql_arguments(given: dict[str, Any], needs: Needs) -> dict[str, Any]:
    """Values become SQL for their column's alias, keys the alias as text, and the rest stays as it is."""
    arguments: dict[str, Any] = {}
    for name, value in given.items():
        if name in _VALUES:
            arguments[name] = Sql(needs.add(value, _VALUES[name], name))
        elif name == "weight" or (name in COSTS and isinstance(value, str | pl.Expr)):
            if value is not None:
                arguments[name] = Sql(needs.add(value, "number", name))
        elif name == "scores":
            arguments[name] = [Sql(needs.add(each, "number", name)) for each in listed(value)]
        elif name in KEYS and value is not None:
            arguments[name] = needs.add(value, "key", name)
        elif name in ("group_by", "features"):
            arguments[name] = [needs.add(each, "key", name) for each in listed(value)]
        else:
            arguments[name] = list(value) if isinstance(value, Iterator) else value
    return arguments


def _thresholds(arguments: dict[str, Any]) -> list[Any]:
    cutoffs = arguments.get("cutoffs")
    in_table = cutoffs.get_column("threshold", default=None) if isinstance(cutoffs, pl.DataFrame) else None
    names = ("threshold", "threshold_a", "threshold_b", "thresholds")
    return [*listed(in_table), *(each for name in names for each in listed(arguments.get(name)))]


def _lend_cutoffs(arguments: dict[str, Any], needs: Needs, source: Source, cleanup: ExitStack) -> str:
    cutoffs = arguments["cutoffs"]
    if not isinstance(cutoffs, pl.DataFrame):
        raise SqlrocError("cutoffs must be a Polars DataFrame, as the cutoff functions return it.")
    columns = {"threshold": "threshold"} | {alias: needs.name(alias) for alias in arguments["group_by"]}
    if absent := [name for name in columns.values() if name not in cutoffs.columns]:
        raise SqlrocError(f"cutoffs has no column {absent[0]!r}. It needs `threshold`, and each column of group_by.")
    if "lower_is_positive" in cutoffs.columns:
        columns["lower_is_positive"] = "lower_is_positive"
    chosen = cutoffs.select(pl.nth(find(name, cutoffs.columns)).alias(alias) for alias, name in columns.items())
    return lend(source.con, chosen.cast(pl.Schema(frames.stand_ins(chosen.schema))), cleanup)


def _run(macro: str, arguments: dict[str, Any], source: Source, rows: str | None = None) -> pl.DataFrame:
    # Planning is most of a small call's time. DuckDB 2 plans a FROM twice and a CALL once, but copies a CALL's result.
    view = source.view if rows is None and source.frame is not None and source.frame.height < plans.FEW_ROWS else None
    named = arguments | {"source": view or "sqlroc_data"}
    positional = [named.pop(name) for name in table_macro(macro).required]
    opening = "CALL" if view else f"WITH sqlroc_data AS ({rows or source.query}) FROM"
    result: pl.DataFrame = source.con.sql(f"{opening} {macro_call(macro, positional, named)}").pl()
    return result


def _run_model(function: str, arguments: dict[str, Any], source: Source, model: Model) -> pl.DataFrame:
    arguments = arguments | {"score": Sql(model.score), "lower_is_positive": model.lower_is_positive}
    plans.prepare(function, arguments, source)
    return _run(function, arguments, source)


def _hull_of_models(arguments: dict[str, Any], source: Source, models: list[Model]) -> pl.DataFrame:
    """One hull on the rows that all of the scores have. They are stacked and turned to point the same way."""
    if arguments["model"] is not None:
        raise SqlrocError("give roc_hull either several scores or a model column, not both.")
    scores = [model.score for model in models]
    checked = ", ".join(
        f"CASE WHEN sqlroc_check_score('score', {model.score}) "
        f"THEN sqlroc_turn(sqlroc_double({model.score}), {literal(model.lower_is_positive)}) END"
        for model in models
    )
    stacked = f"""
        SELECT
            * EXCLUDE (sqlroc_scores), unnest(range({len(models)})) AS sqlroc_index,
            unnest(CASE WHEN list_count(sqlroc_scores) = {len(models)} THEN sqlroc_scores END) AS sqlroc_stacked
        FROM (SELECT * EXCLUDE ({", ".join(scores)}), [{checked}] AS sqlroc_scores FROM ({source.query}))"""
    hull = _run("roc_hull", arguments | {"score": Sql("sqlroc_stacked"), "model": "sqlroc_index"}, source, stacked)
    turned = pl.col("model").is_in([index for index, model in enumerate(models) if model.lower_is_positive])
    return hull.with_columns(
        threshold=pl.when(turned).then(0 - pl.col("threshold")).otherwise("threshold"),
        model=pl.col("model").replace_strict(dict(enumerate(model.name for model in models)), return_dtype=pl.String),
    )


def _with_real_names(result: pl.DataFrame, arguments: dict[str, Any], needs: Needs, source: Source) -> pl.DataFrame:
    if "features" in arguments:
        result = result.with_columns(
            pl.col("feature").replace({alias: needs.name(alias) for alias in arguments["features"]})
        )
    if needs.whole:
        result = result.drop(needs.columns)
        # As in SQL, a source column with the name of an added one gets a suffix.
        names = {alias: f"{name}_1" if name in result.columns else name for alias, name in source.rest.items()}
    else:
        names = {alias: needs.name(alias) for alias in arguments["group_by"]}
    if "sqlroc_model" in result.columns:
        names["sqlroc_model"] = "model"
    final = [names.get(column, column) for column in result.columns]
    if repeated := [name for name in final if final.count(name) > 1]:
        raise SqlrocError(
            f"the column {repeated[0]!r} is given twice or has the name of a result column. Rename it first."
        )
    origins = {alias: alias for alias in names} | {key: arguments[key] for key in ("fold", "model") if key in arguments}
    dtypes = {column: source.dtypes.get(alias) for column, alias in origins.items() if column in result.columns}
    return result.cast({column: kind for column, kind in dtypes.items() if kind is not None}).rename(names)
