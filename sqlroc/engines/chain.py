"""A query as a flat chain of named steps, which is what the passes rewrite."""

from dataclasses import dataclass, field

from sqlglot import exp

Steps = dict[str, exp.Query]  # each after the steps that it reads


@dataclass
class Chain:
    steps: Steps
    last: str
    weighted: bool
    materialized: set[str] = field(default_factory=set)

    @property
    def result(self) -> exp.Query:
        return self.steps[self.last]

    def as_query(self) -> exp.Query:
        """The last step, with the others as its WITH clause."""
        query = self.result
        for name, step in self.steps.items():
            if name != self.last:
                query.with_(name, as_=step, materialized=name in self.materialized or None, copy=False)
        return query


def branches(query: exp.Expr) -> list[exp.Select]:
    if isinstance(query, exp.Union):
        return branches(query.this) + branches(query.expression)
    assert isinstance(query, exp.Select)
    return [query]


def sources(select: exp.Select) -> list[exp.Expr]:
    clauses = [select.args.get("from_"), *(select.args.get("joins") or [])]
    return [clause.this for clause in clauses if clause]
