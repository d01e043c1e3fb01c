"""A function's call as a query on the user's tables."""

from types import NoneType
from typing import Any

from sqlroc.catalog.declarations import Declaration, Role
from sqlroc.catalog.macros import table_macro
from sqlroc.catalog.names import listed
from sqlroc.catalog.quoting import Sql, identifier, literal
from sqlroc.engines.arguments import column, refuse_absent, refuse_unknown, table_parts
from sqlroc.engines.labels import label_of
from sqlroc.engines.translation import Query, Table
from sqlroc.errors import SqlrocError

ROWS, CUTOFFS = "sqlroc_predictions", "sqlroc_cutoffs"


def function_query(function: Declaration, source: str, label: Any, score: Any, arguments: dict[str, Any]) -> Query:
    labels = [arguments.pop(name, None) for name in ("positive", "negative")]
    given = _by_name(function, label, score, arguments)
    rows = Table(identifier(*table_parts("source", source)))
    query = Query({ROWS: rows}, "", is_weighted=given.get("weight") is not None)
    cutoffs = given.pop("cutoffs", None)
    if function.having(Role.OUTCOME):
        weight = column("weight", given["weight"]) if query.is_weighted else None
        given["label"] = label_of(Sql(rows.name), column("label", given["label"]), weight, *labels)
    elif labels != [None, None]:
        raise SqlrocError(f"{function.name} takes no positive label.")

    def alias(name: Any, reading: str, argument: str) -> str:
        plain = f"sqlroc_{'g' if reading == 'key' else 'v'}{len(rows.columns)}"
        if reading == "key":
            query.real_names[plain] = name
        return rows.add(
            plain, name if isinstance(name, Sql) else column(argument, name), _made_up(argument, reading, given)
        )

    bound = function.bind(given, alias)
    if "thresholds" in bound:  # Other engines want one type in a list.
        bound["thresholds"] = [each if each is None else float(each) for each in bound["thresholds"]]
    if function.having(Role.TABLE):
        keys = {each: rows.columns[each] for each in bound.get("cutoffs_by", bound.get("group_by", []))}
        query.tables[CUTOFFS] = cutoffs_table(cutoffs, keys)
        bound["cutoffs"] = CUTOFFS
    query.body = f"FROM {function.call(ROWS, bound)}"
    return query


def cutoffs_table(name: Any, keys: dict[str, str]) -> Table:
    """`keys` are the SQL of the columns that rows are matched on, by their aliases."""
    table = Table(identifier(*table_parts("cutoffs", name)))
    for alias, key in keys.items():
        table.add(alias, key, "'1'")
    table.add("threshold", identifier("threshold"), "0.5")
    table.add("lower_is_positive", identifier("lower_is_positive"), "NULL")
    return table


def _by_name(function: Declaration, label: Any, score: Any, arguments: dict[str, Any]) -> dict[str, Any]:
    """All arguments under the function's own names, where `score` may be its scores or its predicted class."""
    refuse_unknown(function.name, arguments, function.roles)
    required = [name for name in table_macro(function.name).required[1:] if NoneType not in function.kinds[name]]
    names = function.having(Role.OUTCOME, Role.CLASS)
    names += function.having(Role.SCORE, Role.NUMBERS) or [n for n in function.having(Role.NUMBER) if n in required]
    if names == ["score"]:
        if label is not None:
            raise SqlrocError(f"{function.name} takes no label. Give only score= (--score).")
        values = listed(score)
    else:
        values = [label, *([score] if function.having(Role.NUMBERS) else listed(score))]
    if len(values) > len(names):
        raise SqlrocError(
            f"{function.name} takes {' and '.join(names)}, one column each. Print a query for each score."
        )
    placed = {name: value for name, value in zip(names, values, strict=False) if value is not None}
    if twice := placed.keys() & arguments.keys():
        raise SqlrocError(f"{twice.pop()} is given twice. Give it once.")
    given = placed | arguments
    for name in function.having(Role.NUMBERS):
        if isinstance(given.get(name), str):
            raise SqlrocError(f"{function.name} needs a column of scores for each class here, and not one of lists.")
    refuse_absent(function.name, given, required)
    if function.completed_by:
        function.completed_by(given)
    return given


def _made_up(argument: str, reading: str, given: dict[str, Any]) -> str:
    """A value that passes the checks of rows. What the result shows as it came is text, and so gets no cast."""
    if argument == "across" and "reference" in given:
        return f"CAST({literal(next(iter(listed(given['reference'])), None))} AS VARCHAR)"
    if argument == "label" and given.get("classes"):
        return literal(given["classes"][0])
    # A weight other than 1 makes the macro ask for weight_kind.
    return "2e0" if argument == "weight" else "1" if reading == "number" else "'1'"
