"""A macro that may be replaced says so where it is defined, and every stand-in keeps to what it says there.

The comment above the definition has a sentence that begins "Replaceable:" and says what the macro takes and gives.
That of a table macro ends with the columns that every version gives, as in "Columns: those of input_rows, tp and fp."
Where it says "takes rows of sqlroc_input", or of a macro on such rows, its first parameter has those columns.
"""

import inspect
import re
from dataclasses import replace
from pathlib import Path

import pytest
import sqlglot
from sqlglot import exp

from sqlroc.catalog.macros import Macro, all_macros, parse
from sqlroc.connections.sessions import _tuned_macros
from sqlroc.engines.adapters import adapters
from sqlroc.engines.chain import sources
from sqlroc.engines.dialects import DIALECTS
from sqlroc.engines.translation import _stand_ins

ROOT = Path(__file__).parents[1]
DEFAULTS = {macro.name: macro for macro in all_macros()}
FILES = {
    f"{folder}/{path.name}": parse(path.read_text(encoding="utf-8"))
    for folder in ("engines", "frames")
    for path in sorted((ROOT / "sql" / folder).glob("*.sql"))
}


def written_by(name, adapter):
    """A Python adapter as a macro. Its SQL reads a table that is named as its first parameter."""
    table, *others = parameters = list(inspect.signature(adapter).parameters)
    return Macro(name, ", ".join(parameters), True, adapter(table, *([] for _ in others)))


# By where they come from, the macros that are loaded over the defaults, in their order.
LOADS = {name: list(_stand_ins(dialect)) for name, dialect in DIALECTS.items()}
LOADS |= {name: macros for name, macros in FILES.items() if name.startswith("frames/")}
LOADS["adapters"] = [written_by(name, adapter) for name, adapter in adapters({}).items()]
LOADS["udfs"] = [macro for macro in _tuned_macros() if macro not in all_macros()]


def replacements():
    """Each stand-in with the first definition of its name, and the macros that it runs among."""
    found = {}
    for place, macros in LOADS.items():
        first, loaded = dict(DEFAULTS), DEFAULTS | {macro.name: macro for macro in macros}
        for macro in macros:
            if (default := first.setdefault(macro.name, macro)) is not macro:
                found.setdefault(macro, pytest.param(default, macro, loaded, id=f"{macro.name}-{place}"))
    return list(found.values())


def promised_columns(macro):
    listed = re.search(r"Columns: ([\w, ]+)\.$", macro.doc)
    assert listed, f"The comment above {macro.name} must end with its columns."
    return set(re.findall(r"those of \w+|\w+", listed[1])) - {"and"}


def columns(query, tables, macros):
    """The names of a query's columns. `tables` has those of each step and table parameter that it can see."""
    for cte in query.ctes:
        tables = tables | {cte.alias: set(cte.alias_column_names) or columns(cte.this, tables, macros)}
    if query.args.get("by_name"):
        return columns(query.left, tables, macros) | columns(query.right, tables, macros)
    if isinstance(query, exp.SetOperation | exp.Subquery):
        return columns(query.this, tables, macros)
    # Without a SELECT before it, sqlglot hangs a FROM's joins on its first table.
    joined = [join.this for source in sources(query) for join in source.args.get("joins") or []]
    names = set()
    for each in query.selects:
        if each.is_star or (not each.alias and each.find(exp.Columns) and each.find(exp.Star)):
            read = [source for source in sources(query) + joined if each.text("table") in ("", source.alias_or_name)]
            left_out = {column.name for column in each.find(exp.Star).args.get("except_") or []}
            names |= set().union(*(source_columns(source, tables, macros) for source in read)) - left_out
        else:
            names.add(each.alias_or_name)
    return names


def source_columns(source, tables, macros):
    if source.alias_column_names:
        return set(source.alias_column_names)
    if isinstance(source, exp.Subquery):
        return columns(source, tables, macros)
    if not isinstance(call := source.this, exp.Anonymous):
        return tables.get(source.name, set())
    if call.name == "query_table":
        return named_columns(call.expressions[0], tables)
    if not (macro := macros.get(call.name)):
        return set()
    given = {
        argument.this.name if isinstance(argument, exp.PropertyEQ) else name: named_columns(argument, tables)
        for name, argument in zip(macro.parameter_names, call.expressions, strict=False)
    }
    if writes_its_sql(macro) and "Columns:" in macro.doc:
        return set().union(*(given.get(name.removeprefix("those of "), {name}) for name in promised_columns(macro)))
    return columns(sqlglot.parse_one(macro.body, dialect="duckdb"), tables | given, macros)


def named_columns(name, tables):
    """The columns of the table that an argument names. Of a choice between steps, those that all of them have."""
    if isinstance(name, exp.Case):
        branches = [*(each.args["true"] for each in name.args["ifs"]), name.args["default"]]
        choices = [named_columns(each, tables) for each in branches]
        return set.intersection(*choices) or choices[0]
    return tables.get((name.expression if isinstance(name, exp.PropertyEQ) else name).name, set())


def writes_its_sql(macro):
    """Such a macro's columns cannot be read off its text."""
    return "query" in macro.calls


def lacking(default, version, macros):
    tables = {name: {f"those of {name}"} for name in version.parameter_names}
    if maker := re.search(r"takes rows of (sqlroc_\w+)", default.doc):
        rows = sqlglot.parse_one(f"WITH r AS (SELECT * FROM sqlroc_input()) SELECT * FROM {maker[1]}('r')")
        tables[version.parameter_names[0]] |= columns(rows, {}, macros)
    return promised_columns(default) - columns(sqlglot.parse_one(version.body, dialect="duckdb"), tables, macros)


@pytest.mark.parametrize(("default", "stand_in", "macros"), replacements())
def test_a_stand_in_keeps_to_what_the_default_says(default, stand_in, macros):
    assert re.search(r"Replaceable: .*\btakes\b.*\bgives\b", default.doc), f"{default.name} is not replaceable."
    assert (stand_in.parameter_names, stand_in.is_table) == (default.parameter_names, default.is_table)
    if default.is_table:
        assert not lacking(default, stand_in, macros)
        assert writes_its_sql(default) or not lacking(default, default, DEFAULTS)


def test_a_lacking_column_is_noticed():
    default = Macro("m", "rows", True, "", "Columns: those of rows, a and b.")
    stand_in = replace(default, body="WITH s AS (SELECT *, 1 AS a, 2 AS b FROM query_table(rows)) FROM s")
    assert not lacking(default, stand_in, {})
    assert lacking(default, replace(stand_in, body=f"SELECT * EXCLUDE (b) FROM ({stand_in.body})"), {}) == {"b"}
    assert lacking(default, replace(stand_in, body=f"SELECT a, b FROM ({stand_in.body})"), {}) == {"those of rows"}


def test_what_is_replaceable_is_replaced():
    macros = [*all_macros(), *(macro for each in FILES.values() for macro in each)]
    replaced = {each.values[0].name for each in replacements()}
    assert {macro.name for macro in macros if "Replaceable:" in macro.doc} <= replaced


def test_no_stand_in_has_lost_its_default():
    """A macro without a default is a tool of other stand-ins, or replaces a function of DuckDB's. So it is called."""
    stand_ins = [macro for each in FILES.values() for macro in each]
    python = "".join(path.read_text(encoding="utf-8") for path in (ROOT / "sqlroc").rglob("*.py"))
    called = set(re.findall(r'(\w+)[("]', python)).union(*(macro.calls for macro in [*all_macros(), *stand_ins]))
    assert {macro.name for macro in stand_ins} <= called | DEFAULTS.keys()
