"""A query as a flat chain of named steps, which is what the passes rewrite."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import reduce
from itertools import count

import sqlglot
from sqlglot import exp

Steps = dict[str, exp.Query]  # each after the steps that it reads, and so the result last

# The columns that can have as many values as there are rows, so that grouping by one condenses nothing: `score` and
# `key` of sqlroc_input, and `position` of a sliced column.
_FINE_KEYS = {"score", "position", "key"}


@dataclass
class Chain:
    expand: Callable[[exp.Expr], exp.Expr]  # writes out the scalar macros that an expression calls
    steps: Steps = field(default_factory=dict)
    materialized: dict[str, bool] = field(default_factory=dict)  # where the engine is not left to choose
    is_grouped: bool = False  # whether the rows are in more groups than the one of all rows
    large: set[str] = field(default_factory=set)  # the steps that a pass added, and knows to be large

    @staticmethod
    def show(rewrite: "Callable[[Chain], None]", sql: str, dialect: str = "duckdb") -> None:
        """Prints what a pass makes of a query, a step on each line. The passes' examples use it."""
        query: exp.Query = sqlglot.parse_one(sql, dialect="duckdb", into=exp.Select)
        chain = Chain(lambda call: call, {cte.alias: cte.this for cte in query.ctes} | {"result": query})
        query.set("with_", None)
        rewrite(chain)
        print(*(f"{name}: {step.sql(dialect)}" for name, step in chain.steps.items()), sep="\n")

    @property
    def result(self) -> exp.Select:
        *_, last = self.steps.values()
        assert isinstance(last, exp.Select)
        return last

    def add(self, name: str, query: exp.Query, *, before: str | None = None) -> str:
        """Adds a step, and gives its name: the one asked for, with a number if that is taken."""
        name = next(each for n in count(1) if (each := f"{name}_{n}" if n > 1 else name) not in self.steps)
        steps = list(self.steps.items())
        steps.insert(list(self.steps).index(before) if before else len(steps), (name, query))
        self.steps = dict(steps)
        return name

    def selects(self) -> Iterator[tuple[str, exp.Select]]:
        for name, query in list(self.steps.items()):
            yield from ((name, select) for select in branches(query))

    def replace(self, kind: type[exp.Expr] | tuple[type[exp.Expr], ...], by: Callable[..., exp.Expr | None]) -> None:
        """Replaces each node of a kind, from the inside out, unless `by` gives None."""
        for query in self.steps.values():
            for node in reversed([each for each in query.walk() if isinstance(each, kind)]):
                if (replacement := by(node)) is not None:
                    node.replace(bracketed(replacement, node))

    def large_steps(self) -> set[str]:
        """The steps that can have about as many rows as the source."""
        large = set(self.large)
        for name, select in self.selects():
            group = select.args.get("group")
            keys = {column.name for column in group.find_all(exp.Column)} if group else set()
            is_condensed = select.args.get("distinct") or (group and not keys & _FINE_KEYS)
            if not is_condensed and any(each.name in large or is_users(each) for each in sources(select)):
                large.add(name)
        return large

    def as_query(self) -> exp.Query:
        """The last step, with the others as its WITH clause."""
        query = self.result
        for name in list(self.steps)[:-1]:
            query.with_(name, as_=self.steps[name], materialized=self.materialized.get(name), copy=False)
        return query


def branches(query: exp.Expr) -> list[exp.Select]:
    if isinstance(query, exp.Union):
        return branches(query.this) + branches(query.expression)
    assert isinstance(query, exp.Select)
    return [query]


def sources(select: exp.Select) -> list[exp.Expr]:
    clauses = [select.args.get("from_"), *(select.args.get("joins") or [])]
    return [clause.this for clause in clauses if clause]


def is_users(source: exp.Expr) -> bool:
    """Only the user's own names are quoted."""
    return isinstance(source, exp.Table) and isinstance(source.this, exp.Identifier) and source.this.quoted


def bracketed(value: exp.Expr, place: exp.Expr) -> exp.Expr:
    """The value, fit to stand where `place` does. sqlglot adds no brackets by itself."""
    operators = (exp.Binary, exp.Unary, exp.Between, exp.In)
    is_exposed = isinstance(place.parent, operators) and not isinstance(place.parent, exp.Paren | exp.PropertyEQ)
    needs_brackets = is_exposed and isinstance(value, operators) and not isinstance(value, exp.Paren | exp.Dot)
    return exp.paren(value, copy=False) if needs_brackets else value


def joined(operator: type[exp.Binary], operands: Iterable[exp.Expr]) -> exp.Expr:
    return reduce(lambda left, right: operator(this=left, expression=right), operands)
