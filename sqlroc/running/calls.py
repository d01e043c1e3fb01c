"""Runs a declared function: binds its arguments, calls its macro, and gives the result the caller's names."""

from collections.abc import Hashable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import polars as pl
from duckdb import DuckDBPyConnection as Connection

from sqlroc.catalog.declarations import PYTHON_ONLY, Declaration, Role
from sqlroc.catalog.names import listed, refuse_clashes
from sqlroc.catalog.quoting import Sql, literal
from sqlroc.data import arrays, saved_cutoffs
from sqlroc.data.labels import Labels, label_expression
from sqlroc.data.sources import Data, Needs, Source, in_memory, in_own_zone, lend, meet_half_floats, open_source
from sqlroc.errors import PREFIX, SqlrocError, translated_errors
from sqlroc.running import cutoffs, plans, stacking
from sqlroc.running.everyday import READERS
from sqlroc.udfs import own_metrics

MODEL = "sqlroc_model"


@dataclass
class Model:
    name: str
    label: Sql | None  # the alias of its label column, where the function takes one
    score: Sql
    lower_is_positive: bool | None
    cutoffs: pl.DataFrame | None = None  # its own, where the function takes them


@dataclass
class Call:
    function: Declaration
    arguments: dict[str, Any]
    needs: Needs
    source: Source
    macro: str
    classes: tuple[Labels | None, Labels | None]  # positive= and negative=
    outcomes: dict[Sql | None, Sql] = field(default_factory=dict)  # whether a row is positive, by its label's alias

    def run(self, changes: Mapping[str, Any], rows: str | None = None) -> pl.DataFrame:
        # Planning is most of a small call's time. DuckDB 2 plans a FROM twice and a CALL once, but copies its result.
        frame = self.source.frame
        view = self.source.view if rows is None and frame is not None and frame.height < plans.FEW_ROWS else None
        opening = "CALL" if view else f"WITH sqlroc_data AS ({rows or self.source.query}) FROM"
        arguments = self.arguments | dict(changes)
        with ExitStack() as cleanup:
            for name in self.function.having(Role.TABLE):
                arguments[name] = lend(self.source.con, arguments[name], cleanup)
            call = self.function.call(view or "sqlroc_data", arguments, self.macro)
            result: pl.DataFrame = self.source.con.sql(f"{opening} {call}").pl()
        return result

    def arguments_of(self, model: Model) -> dict[str, Any]:
        own: dict[str, Any] = {"score": model.score}
        if model.label:
            own["label"] = self.outcomes[model.label]
        if model.cutoffs is not None:
            own["cutoffs"] = model.cutoffs
        if "lower_is_positive" in self.function.roles:
            own["lower_is_positive"] = model.lower_is_positive
        return own

    def run_on(self, model: Model) -> pl.DataFrame:
        plans.prepare(self.macro, self.arguments, self.source, model, self.classes)
        return self.run(self.arguments_of(model))


@dataclass
class Request:
    """A call whose arguments are bound. No row has been read, and no connection opened."""

    function: Declaration
    data: Data
    needs: Needs
    arguments: dict[str, Any]  # the macro's, apart from those that `models` hold
    models: list[Model]
    is_one_score: bool  # whether the result has no column `model`
    positive: Labels | None
    negative: Labels | None
    con: Connection | None


def call(function: Declaration, given: Mapping[str, Any]) -> pl.DataFrame:
    """`given` is all of the Python function's arguments, by name."""
    with translated_errors():
        request = _bind(function, given)
        result = _run_without_query(request)
        return _run_in_duckdb(request) if result is None else result


def _bind(function: Declaration, given: Mapping[str, Any]) -> Request:
    own = {name: value for name, value in given.items() if name not in PYTHON_ONLY}
    positive, negative = given.get("positive"), given.get("negative")
    needs = Needs(whole=function.keeps_rows, classes=[*listed(positive), *listed(negative)])
    data = arrays.as_frame(given["data"]) if isinstance(given["data"], Mapping) else given["data"]
    own |= {name: arrays.as_columns(name, own[name], data) for name in own if function.roles[name].is_column}
    is_one_score = isinstance(own.get("score"), str | pl.Expr)
    if function.completed_by:
        function.completed_by(own)
    models = _take_models(function, own, needs)
    arguments = function.bind(own, needs.add)
    return Request(function, data, needs, arguments, models, is_one_score, positive, negative, given["con"])


def _run_without_query(request: Request) -> pl.DataFrame | None:
    name, needs, models = request.function.name, request.needs, request.models
    if name not in READERS or request.con is not None or (frame := in_memory(request.data, needs)) is None:
        return None
    counted = plans.without_query(name, frame, needs, request.arguments, models, (request.positive, request.negative))
    if counted is None:
        return None
    result, owners = counted
    names = [needs.name(column) if column in needs.columns else column for column in result.columns]
    refuse_clashes(names if request.is_one_score else ["model", *names])
    result.columns = names
    if request.is_one_score:
        return result
    return result.insert_column(0, pl.Series("model", [model.name for model in models])[owners])


def _run_in_duckdb(request: Request) -> pl.DataFrame:
    function, needs, arguments, models = request.function, request.needs, request.arguments, request.models
    for name in function.having(Role.TABLE):
        arguments[name] = saved_cutoffs.read(arguments[name], request.con)
    with ExitStack() as cleanup:
        source = cleanup.enter_context(open_source(request.data, needs, request.con))
        scores = [*(model.score for model in models), *(arguments.get(name) for name in function.having(Role.NUMBER))]
        meet_half_floats(source, scores, _thresholds(arguments))
        found = Call(function, arguments, needs, source, function.name, (request.positive, request.negative))
        _resolve(found, models, request.positive, request.negative, cleanup)
        if "cutoffs" in arguments and "cutoffs_by" not in arguments:
            keys = map(needs.name, arguments["group_by"])
            cutoffs.refuse_unmatched_keys(arguments["cutoffs"], keys, lambda: _columns_of(request))

        if not models:
            result = found.run({})
        elif request.is_one_score:
            result = found.run_on(models[0])
        elif function.stacks_scores_as:
            result = _run_stacked(found, models, function.stacks_scores_as)
        elif (together := _run_as_groups(found, models)) is not None:
            result = together
        else:
            result = _run_in_turn(found, models)
        return _with_real_names(result, found)


def _run_as_groups(found: Call, models: list[Model]) -> pl.DataFrame | None:
    """What `_run_in_turn` gives, with fewer plans. None where that must do the work."""
    if found.function.keeps_rows or not found.function.scores_may_be_groups:
        return None
    result = stacking.run(found.run, found.arguments, [found.arguments_of(model) for model in models], found.source)
    if result is None:
        return None
    names = pl.Series(MODEL, [model.name for model in models]).gather(result[stacking.PLACE])
    return result.drop(stacking.PLACE).insert_column(0, names)


def _run_in_turn(found: Call, models: list[Model]) -> pl.DataFrame:
    results = []
    without_cutoff: list[SqlrocError] = []
    for model in models:
        try:
            with _naming(model):
                results.append(found.run_on(model).select(pl.lit(model.name).alias(MODEL), pl.all()))
        except SqlrocError as error:
            if found.function.having(Role.TABLE) and cutoffs.is_lack(error):
                without_cutoff.append(error)
            elif not without_cutoff:
                raise
    if without_cutoff:
        raise cutoffs.all_lacks(without_cutoff)
    return pl.concat(results)


@contextmanager
def _naming(model: Model, is_needed: bool = True) -> Iterator[None]:
    """Says which of several scores an error is about."""
    try:
        with translated_errors():
            yield
    except SqlrocError as error:
        if not is_needed:
            raise
        raise SqlrocError(f"for the score {model.name!r}, {str(error).removeprefix(PREFIX)}") from error


def _columns_of(request: Request) -> list[str]:
    with open_source(request.data, replace(request.needs, whole=True), request.con) as source:
        return list(source.rest.values())


def _take_models(function: Declaration, own: dict[str, Any], needs: Needs) -> list[Model]:
    """Takes the scores, their labels and their directions out of `own`."""
    if function.roles.get("score") is not Role.SCORE:
        return []
    scores = _columns_in(own.pop("score"))
    aliases = [Sql(needs.add(score, Role.SCORE.reading, "score")) for score in scores]
    names = [needs.name(alias) for alias in aliases]
    if not names or len(set(names)) < len(names):
        raise SqlrocError(f"score is {names}, but must be one or more columns with different names.")
    direction = own.pop("lower_is_positive", False)
    directions = list(direction) if isinstance(direction, Iterable) else [direction] * len(names)
    allowed = (True, False, None) if function.having(Role.TABLE) else (True, False)  # The cutoffs may say.
    if len(directions) != len(names) or any(
        not isinstance(each, Hashable) or each not in allowed for each in directions
    ):
        raise SqlrocError(f"lower_is_positive is {direction!r}, but must be True, False or one of them for each score.")
    labels = _add_labels(own.pop("label"), len(names), needs) if "label" in own else [None] * len(names)
    return [
        Model(name, label, alias, each if each is None else bool(each))
        for name, label, alias, each in zip(names, labels, aliases, directions, strict=True)
    ]


def _add_labels(given: Any, n_scores: int, needs: Needs) -> list[Sql]:
    """The alias of each score's label."""
    labels = [given] if isinstance(given, Mapping | set) else _columns_in(given)  # Those have no order to pair by.
    aliases = [Sql(needs.add(label, Role.OUTCOME.reading, "label")) for label in labels]
    if labels and labels[0] is given:
        return aliases * n_scores
    if len(labels) != n_scores:
        raise SqlrocError(
            f"label lists {len(labels)} and score {n_scores}. Give one label for each score, in the same order, "
            "or one for all, without a list."
        )
    return aliases


def _columns_in(given: Any) -> list[Any]:
    """A list of the values themselves stays whole, to be refused as a whole."""
    columns = listed(given)
    return [given] if given is None or (columns and not isinstance(columns[0], str | pl.Expr)) else columns


def _thresholds(arguments: dict[str, Any]) -> list[Any]:
    tables = [
        each.get_column("threshold", default=None) for each in arguments.values() if isinstance(each, pl.DataFrame)
    ]
    given = [value for name, value in arguments.items() if name.startswith("threshold")]
    return [each for several in tables + given for each in listed(several)]


def _resolve(found: Call, models: list[Model], positive: Any, negative: Any, cleanup: ExitStack) -> None:
    """Completes the arguments that need the rows or the connection."""
    function, arguments, source = found.function, found.arguments, found.source
    outcome = partial(
        label_expression, source.con, source.query, weight=arguments.get("weight"), positive=positive, negative=negative
    )
    if not models and function.having(Role.OUTCOME):
        arguments["label"] = outcome(arguments["label"])
    for model in models:
        if model.label and model.label not in found.outcomes:
            with _naming(model, is_needed=models[0].label != models[-1].label):
                found.outcomes[model.label] = outcome(model.label)
    if "across" in arguments and "reference" in arguments:
        arguments["reference"] = in_own_zone(source, arguments["across"], arguments["reference"])
    for name in function.having(Role.TABLE):
        keys = {key: found.needs.name(key) for key in arguments.get(f"{name}_by", arguments["group_by"])}
        tables = cutoffs.of_each_model(arguments[name], [model.name for model in models], keys, source)
        for model, table in zip(models, tables, strict=True):
            model.cutoffs = table
    for name in function.having(Role.METRIC):
        if callable(arguments[name]):
            found.macro = f"sqlroc_custom_{function.name}"
            arguments[name] = cleanup.enter_context(own_metrics.borrow(arguments[name]))


def _run_stacked(found: Call, models: list[Model], key: str) -> pl.DataFrame:
    """One call on the rows that all of the scores have. They are stacked, and turned to point the same way."""
    if key in found.arguments:
        raise SqlrocError(f"give {found.function.name} either several scores or a {key} column, not both.")
    checked = ", ".join(
        f"CASE WHEN sqlroc_check_score('score', {model.score}) "
        f"THEN sqlroc_turn(sqlroc_score({model.score}), {literal(model.lower_is_positive)}) END"
        for model in models
    )
    if len(found.outcomes) > 1:
        raise SqlrocError(f"{found.function.name} chooses among scores for one label, so label cannot be a list.")
    stacked = f"""
        SELECT
            * EXCLUDE (sqlroc_scores), unnest(range({len(models)})) AS sqlroc_index,
            unnest(CASE WHEN list_count(sqlroc_scores) = {len(models)} THEN sqlroc_scores END) AS sqlroc_stacked
        FROM (
            SELECT * EXCLUDE ({", ".join(model.score for model in models)}), [{checked}] AS sqlroc_scores
            FROM ({found.source.query}))"""
    result = found.run(
        {"label": found.outcomes[models[0].label], "score": Sql("sqlroc_stacked"), key: "sqlroc_index"}, stacked
    )
    turned = pl.col(key).is_in([index for index, model in enumerate(models) if model.lower_is_positive])
    return result.with_columns(
        pl.when(turned).then(0 - pl.col("threshold")).otherwise("threshold").alias("threshold"),
        pl.col(key).replace_strict(dict(enumerate(model.name for model in models)), return_dtype=pl.String),
    )


def _with_real_names(result: pl.DataFrame, found: Call) -> pl.DataFrame:
    function, needs, source = found.function, found.needs, found.source
    if function.lists_names_in:
        result = result.with_columns(
            pl.col(function.lists_names_in).replace({each: needs.name(each) for each in needs.columns})
        )
    if function.keeps_rows:
        result = result.drop(needs.columns)
        # As in SQL, a source column with the name of an added one gets a suffix.
        names = {alias: f"{name}_1" if name in result.columns else name for alias, name in source.rest.items()}
    else:
        names = {alias: needs.name(alias) for alias in needs.columns if alias in result.columns}
    if MODEL in result.columns:
        names[MODEL] = "model"
    refuse_clashes([names.get(column, column) for column in result.columns])
    # A key comes back under its own alias, or under the name of its argument.
    origins = {alias: alias for alias in names} | {
        key: found.arguments.get(key, "") for key in function.having(Role.KEY)
    }
    dtypes = {column: source.dtypes.get(alias) for column, alias in origins.items() if column in result.columns}
    return result.cast({column: kind for column, kind in dtypes.items() if kind is not None}).rename(names)
