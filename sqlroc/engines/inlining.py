"""Expands macro calls into one flat chain of named steps."""

from dataclasses import dataclass
from functools import cache

import sqlglot
from sqlglot import exp

from sqlroc.catalog.macros import Macro
from sqlroc.engines import constants
from sqlroc.engines.chain import Steps, branches, sources

GIVEN = "sqlroc_given"

Names = dict[str, str]  # the step that each visible CTE name stands for


@dataclass(frozen=True)
class _Parsed:
    defaults: dict[str, exp.Expr | None]
    body: exp.Expr


@cache
def _parse(macro: Macro) -> _Parsed:
    header = sqlglot.parse_one(f"sqlroc_header({macro.parameters})", dialect="duckdb").expressions
    defaults = {each.this.name: each.expression if isinstance(each, exp.PropertyEQ) else None for each in header}
    return _Parsed(defaults, sqlglot.parse_one(macro.body, dialect="duckdb"))


def _bracketed(value: exp.Expr, place: exp.Expr) -> exp.Expr:
    operators = (exp.Binary, exp.Unary, exp.Between, exp.In)
    is_exposed = isinstance(place.parent, operators) and not isinstance(place.parent, exp.Paren | exp.PropertyEQ)
    return (
        exp.paren(value, copy=False)
        if is_exposed and isinstance(value, operators) and not isinstance(value, exp.Paren)
        else value
    )


def _bind(macro: Macro, arguments: list[exp.Expr]) -> dict[str, exp.Expr]:
    defaults = _parse(macro).defaults
    named = {each.this.name: each.expression for each in arguments if isinstance(each, exp.PropertyEQ)}
    positional = dict(zip(defaults, (each for each in arguments if not isinstance(each, exp.PropertyEQ)), strict=False))
    return {name: value for name, value in (defaults | positional | named).items() if value is not None}


def _substituted(macro: Macro, arguments: list[exp.Expr]) -> exp.Expr:
    """The macro's body with its parameters replaced, all at once so that no argument is replaced in turn."""
    values = _bind(macro, arguments)
    root = exp.Tuple(expressions=[_parse(macro).body.copy()])
    for column in list(root.find_all(exp.Column)):
        if not column.table and column.name in values:
            column.replace(_bracketed(values[column.name].copy(), column))
    for node in root.walk():
        node.comments = None
    return root.expressions[0]  # type: ignore[no-any-return]


class Inliner:
    def __init__(self, macros: list[Macro]) -> None:
        """Of two macros with one name, the later one counts."""
        self.scalars = {macro.name: macro for macro in macros if not macro.is_table}
        self.tables = {macro.name: macro for macro in macros if macro.is_table}
        self.steps: Steps = {}
        self.given: dict[str, exp.Expr] = {}

    def add(self, name: str, query: exp.Expr, names: Names) -> str:
        """Adds the query, after the steps that it needs, and gives its step's name."""
        names = dict(names)
        if with_clause := query.args.pop("with_", None):
            for cte in with_clause.expressions:
                if cte.alias == GIVEN:
                    values = (self.scalar(each.copy()) for each in cte.this.expressions)
                    self.given = dict(zip(cte.alias_column_names, values, strict=True))
                else:
                    names[cte.alias] = self.add(cte.alias, cte.this, names)
        self._write_in_given(query)
        selects = branches(query)
        for select in selects:
            is_renaming = len(selects) == 1 and _only_renames(select)
            for source in sources(select):
                step = self._source(source, names, name if is_renaming else None)
                if step is not None and is_renaming:
                    return step
                if step is not None:
                    source.replace(exp.table_(step, alias=source.alias or None))
        step = next(each for number in range(1, 999) if (each := name + f"_{number}" * (number > 1)) not in self.steps)
        expanded = self.scalar(query)
        assert isinstance(expanded, exp.Query)
        self.steps[step] = expanded
        return step

    def _write_in_given(self, query: exp.Expr) -> None:
        """The arguments are constants that were checked already, so they need no step of their own."""
        for table in [each for each in query.find_all(exp.Table) if each.name == GIVEN]:
            assert table.parent
            table.parent.pop()
        for column in [each for each in query.find_all(exp.Column) if each.table == "given"]:
            value = _bracketed(self.given[column.name].copy(), column)
            column.replace(value.as_(column.name) if isinstance(column.parent, exp.Select) else value)

    def _source(self, source: exp.Expr, names: Names, name: str | None) -> str | None:
        """The step that a FROM item stands for; None for the user's own table."""
        if isinstance(source, exp.Subquery):
            return self.add(f"{source.alias}_values", source.this, names)
        call = source.this
        if not isinstance(call, exp.Anonymous):
            return None if call.quoted else names[call.name]
        if call.name == "query_table":
            return names[_table_name(call.expressions[0])]
        macro = self.tables[call.name]
        if macro.name in ("sqlroc_keyed", "sqlroc_output", "sqlroc_source"):
            body = _adapter(macro.name, _bind(macro, call.expressions))
        else:
            body = _substituted(macro, call.expressions)
        return self.add(name or call.name, body, names)

    def scalar(self, node: exp.Expr) -> exp.Expr:
        """The node with its scalar macros expanded, and whatever is constant in it worked out."""
        name = node.name.lower() if isinstance(node, exp.Anonymous) else node.key.lower()
        if isinstance(node, exp.Func) and name in self.scalars:
            arguments = [
                self.scalar(each) for each in (node.expressions if isinstance(node, exp.Anonymous) else [node.this])
            ]
            if (value := constants.call(name, arguments)) is not None:
                return value
            return self.scalar(_substituted(self.scalars[name], arguments))
        for child in list(node.iter_expressions()):
            expanded = self.scalar(child)
            if expanded is not child:
                child.replace(_bracketed(expanded.copy(), child))
        return constants.simplified(node)


def _only_renames(select: exp.Select) -> bool:
    clauses = {key for key, value in select.args.items() if value}
    return clauses == {"expressions", "from_"} and select.expressions == [exp.Star()]


def _table_name(argument: exp.Expr) -> str:
    return argument.name if isinstance(argument, exp.Column) else str(constants.value(argument))


def _adapter(name: str, arguments: dict[str, exp.Expr]) -> exp.Expr:
    """The two adapters of adapters/keys.sql, whose SQL is text that only DuckDB can run."""
    if name == "sqlroc_source":
        return exp.select("*").from_(_table_name(arguments["source"]))
    groups = dict(enumerate(constants.value(arguments["group_by"]), start=1))
    if name == "sqlroc_keyed":
        packed = "{" + ", ".join(f"'{number}': {group}" for number, group in groups.items()) + "}" if groups else "true"
        query = f"SELECT {packed} AS sqlroc_grp, NULL AS sqlroc_key, * FROM {_table_name(arguments['source'])}"
    else:
        unpacked = "".join(f'r.grp."{number}" AS {group}, ' for number, group in groups.items())
        order = "".join(f'r.grp."{number}", ' for number in groups)
        rows = _table_name(arguments["result"])
        query = f"SELECT {unpacked}* EXCLUDE (grp, place) FROM {rows} AS r ORDER BY {order}r.place"
    return sqlglot.parse_one(query, dialect="duckdb")
