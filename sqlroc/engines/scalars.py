"""Writes out scalar macros, and works out what is constant in them.

A stand-in may ask whether sqlroc_is_constant(x), and have DuckDB work a constant out with sqlroc_computed(x).
"""

from functools import cache

import sqlglot
from sqlglot import exp

from sqlroc.catalog.macros import Macro, all_macros, needed_by
from sqlroc.engines.chain import bracketed
from sqlroc.engines.constants import evaluated, fields, is_constant, value
from sqlroc.engines.folding import folded

_DONE = "is_expanded"


@cache
def _defaults(macro: Macro) -> dict[str, exp.Expr | None]:
    header = sqlglot.parse_one(f"sqlroc_header({macro.parameters})", dialect="duckdb").expressions
    return {each.this.name: each.expression if isinstance(each, exp.PropertyEQ) else None for each in header}


@cache
def _body(macro: Macro) -> exp.Expr:
    body = sqlglot.parse_one(macro.body, dialect="duckdb")
    for node in body.walk():
        node.comments = None
    return body


def bind(macro: Macro, arguments: list[exp.Expr]) -> dict[str, exp.Expr]:
    defaults = _defaults(macro)
    named = {each.this.name: each.expression for each in arguments if isinstance(each, exp.PropertyEQ)}
    positional = dict(zip(defaults, (each for each in arguments if not isinstance(each, exp.PropertyEQ)), strict=False))
    return {name: given for name, given in (defaults | positional | named).items() if given is not None}


def substituted(macro: Macro, arguments: list[exp.Expr]) -> exp.Expr:
    """The macro's body with its parameters replaced, all at once so that no argument is replaced in turn."""
    values = bind(macro, arguments)
    root = exp.Tuple(expressions=[_body(macro).copy()])
    if "variable" in values:  # sqlroc_let's, which is a name to declare
        for name in [each for each in root.find_all(exp.Identifier) if each.name == "variable"]:
            name.replace(exp.to_identifier(values["variable"].name))
    for column in list(root.find_all(exp.Column)):
        if not column.table and column.name in values:
            column.replace(bracketed(values[column.name].copy(), column))
    return root.expressions[0]  # type: ignore[no-any-return]


@cache
def _needs_no_rows(name: str) -> bool:
    """Whether DuckDB can work out a call on constants by itself."""
    names = {name, *needed_by(name)}
    macros = [each for each in all_macros() if each.name in names and not each.is_table]
    over_rows = {"sum", "fsum", "min", "max", "count"}
    return bool(macros) and name != "sqlroc_fail" and not any(each.calls & over_rows for each in macros)


def _naming(node: exp.Expr) -> list[exp.Expr]:
    """The variable, value and body of `list_transform([value], lambda variable: body)[1]`, if the node is that."""
    match node:
        case exp.Bracket(this=exp.Transform(this=exp.Array(expressions=[named]), expression=exp.Lambda() as function)):
            return [exp.column(function.expressions[0].name), named, function.this]
    return []


def _added(terms: list[exp.Expr]) -> exp.Expr:
    """The sum, by halves, so that a long list does not nest deeply."""
    if half := len(terms) // 2:
        return exp.paren(exp.Add(this=_added(terms[:half]), expression=_added(terms[half:])))
    return terms[0] if terms else exp.Literal.number(0)


class Scalars:
    def __init__(self, macros: list[Macro]) -> None:
        """Of two macros with one name, the later one counts."""
        self.macros = {macro.name: macro for macro in macros if not macro.is_table}

    def expand(self, node: exp.Expr) -> exp.Expr:
        """The expression without macros, and without the branches that no row takes.

        >>> Scalars(list(all_macros())).expand(sqlglot.parse_one("sqlroc_turn(p, true) >= 1 + 1")).sql()
        '(0 - p) >= 2'
        """
        if node.meta.get(_DONE):
            return node
        name = node.name.lower() if isinstance(node, exp.Anonymous) else node.key.lower()
        if name == "sqlroc_is_constant":
            return exp.Boolean(this=is_constant(self.expand(node.expressions[0])))
        if name == "sqlroc_computed":
            return evaluated(node.expressions[0])
        if name == "sqlroc_how_many":
            return self._count(*node.expressions)
        if isinstance(node, exp.Func) and name in self.macros and not isinstance(node.parent, exp.Dot):
            return self._call(name, node.expressions if isinstance(node, exp.Anonymous) else [node.this])
        if "sqlroc_let" in self.macros and (parts := _naming(node)):
            return self._call("sqlroc_let", parts)
        if isinstance(node, exp.Case):
            return self._live_branches(node)
        for child in list(node.iter_expressions()):
            if (expanded := self.expand(child)) is not child:
                child.replace(bracketed(expanded, child))
        return folded(node)

    def _call(self, name: str, given: list[exp.Expr]) -> exp.Expr:
        arguments = [self.expand(each) for each in given]
        if all(map(is_constant, arguments)) and _needs_no_rows(name) and not _body(self.macros[name]).is_string:
            return evaluated(exp.Anonymous(this=name, expressions=arguments))
        if name == "sqlroc_show" and isinstance(arguments[0], exp.Struct):
            shown = [self._call(name, [each]).sql("duckdb") for each in fields(arguments[0]).values()]
            return exp.paren(sqlglot.parse_one(" || ', ' || ".join(shown), dialect="duckdb"))
        for argument in arguments:
            argument.meta[_DONE] = True
        return self.expand(substituted(self.macros[name], arguments))

    def _count(self, items: exp.Expr, condition: exp.Expr) -> exp.Expr:
        term = Macro("term", "sqlroc_item", False, f"CASE WHEN {condition.sql('duckdb')} THEN 1 ELSE 0 END")
        return self.expand(_added([substituted(term, [item]) for item in self.expand(items).expressions]))

    def each_item(self, node: exp.Expr) -> exp.Expr:
        """For `transform`: list_transform of a written list becomes the list of its results."""
        match node:
            case exp.Transform(this=exp.Array() as items, expression=exp.Lambda(expressions=[variable]) as function):
                macro = Macro("each", variable.name, False, function.this.sql("duckdb"))
                return exp.Array(expressions=[substituted(macro, [item]) for item in items.expressions])
        return node

    def _live_branches(self, case: exp.Case) -> exp.Expr:
        """A branch that no row takes is never written out: a check of constants in it might fail."""
        subject = case.this and self.expand(case.this)
        live, default = [], case.args.get("default")
        for branch in case.args["ifs"]:
            test = self.expand(branch.this)
            if not is_constant(test) or (subject and not is_constant(subject)):
                live.append(exp.If(this=test, true=self.expand(branch.args["true"])))
            elif value(subject.eq(test) if subject else test):
                default = branch.args["true"]
                break
        default = default and self.expand(default)
        if live:
            return exp.Case(this=subject, ifs=live, default=default)
        return default or _null_like(case.args["ifs"][-1].args["true"])


def _null_like(unused: exp.Expr) -> exp.Expr:
    """A NULL of the type that a branch would have had: a column's own, or else that of all our formulas."""
    return exp.case().when(exp.false(), unused) if isinstance(unused, exp.Column) else exp.cast(exp.null(), "DOUBLE")
