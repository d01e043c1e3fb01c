"""Expands table macros into one flat chain of named steps."""

from collections.abc import Callable
from functools import cache, partial

import sqlglot
from sqlglot import exp

from sqlroc.catalog.macros import Macro
from sqlroc.engines import constants
from sqlroc.engines.adapters import adapters
from sqlroc.engines.chain import Chain, bracketed, branches, is_users, sources
from sqlroc.engines.columns import Columns
from sqlroc.engines.scalars import Scalars, bind, substituted

GIVEN = "sqlroc_given"

# The CTE names that are visible. Each gives its step, which is written out only if something reads it.
Names = dict[str, Callable[[], str]]


class Inliner:
    def __init__(self, macros: list[Macro], real_names: dict[str, str]) -> None:
        """Of two macros with one name, the later one counts."""
        self.tables = {macro.name: macro for macro in macros if macro.is_table}
        self.adapters = adapters(real_names)
        self.scalars = Scalars(macros)
        self.chain = Chain(self.scalars.expand)
        self.columns = Columns(self.chain, self.scalars)
        self.given: dict[object, dict[str, exp.Expr]] = {}  # the constant arguments of each call, by their step

    def add(self, name: str, query: exp.Expr, names: Names) -> str:
        """Adds the query, after the steps that it needs, and gives its step's name.

        >>> best = Macro("best", "rows", True, "SELECT max(score) AS top FROM query_table(rows)")
        >>> inliner = Inliner([best], {})
        >>> query = sqlglot.parse_one("WITH a AS (SELECT random() AS score) SELECT top FROM best('a') AS b")
        >>> inliner.add("result", query, {})
        'result'
        >>> print(inliner.chain.as_query().sql())
        WITH a AS (SELECT RAND() AS score), best AS (SELECT MAX(score) AS top FROM a) SELECT top FROM best AS b
        """
        with_clause = query.args.pop("with_", None)
        for cte in with_clause.expressions if with_clause else []:
            step, given = cte.this, {}
            if cte.alias == GIVEN:
                given = dict(zip(cte.alias_column_names, map(constants.evaluated, step.expressions), strict=True))
                step = exp.select(*(each.as_(argument) for argument, each in given.items()))
            names = names | {cte.alias: cache(partial(self.add, cte.alias, step, names))}
            self.given[names[cte.alias]] = given
        self._write_in_given(query, self.given.get(names.get(GIVEN), {}))
        selects = branches(query)
        for select in selects:
            is_renaming = len(selects) == 1 and _only_renames(select)
            for source in [each for each in sources(select) if not is_users(each)]:
                step = self._source(source, names, name if is_renaming else None)
                if is_renaming:
                    return step
                source.replace(exp.table_(step, alias=source.alias or None))
        for source in [each for each in query.find_all(exp.Table) if isinstance(each.this, exp.Anonymous)]:
            source.replace(exp.table_(self._source(source, names, None), alias=source.alias))  # in a subquery
        assert isinstance(query, exp.Query)
        return self.columns.add(name, query)

    def _write_in_given(self, query: exp.Expr, given: dict[str, exp.Expr]) -> None:
        """The arguments are constants that were checked already, so they need no join."""
        for table in [each for each in query.find_all(exp.Table) if each.name == GIVEN]:
            assert table.parent
            table.parent.pop()
        for column in [each for each in query.find_all(exp.Column) if each.table == "given"]:
            value = bracketed(given[column.name].copy(), column)
            column.replace(value.as_(column.name) if isinstance(column.parent, exp.Select) else value)

    def _source(self, source: exp.Expr, names: Names, name: str | None) -> str:
        """The step that a FROM item stands for."""
        if isinstance(source, exp.Subquery):
            return self.add(source.alias or "inner_step", source.this, names)
        call = source.this
        if not isinstance(call, exp.Anonymous):
            return names[call.name]()
        if call.name == "query_table":
            return names[self._value(call.expressions[0])]()
        macro = self.tables[call.name]
        if adapter := self.adapters.get(macro.name):
            arguments = {name: self._value(each) for name, each in bind(macro, call.expressions).items()}
            self.chain.is_grouped |= bool(arguments.get("group_by"))
            body = sqlglot.parse_one(adapter(**arguments), dialect="duckdb")
        else:
            body = substituted(macro, call.expressions)
        return self.add(name or call.name, body, names)

    def _value(self, argument: exp.Expr) -> str:
        return constants.value(self.scalars.expand(argument.copy()))  # type: ignore[no-any-return]


def _only_renames(select: exp.Select) -> bool:
    clauses = {key for key, value in select.args.items() if value}
    return clauses == {"expressions", "from_"} and select.expressions == [exp.Star()]
