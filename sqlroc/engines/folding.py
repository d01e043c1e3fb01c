"""Simplifies one node, whose children are simplified already. Lists and structs go, since few engines have ours."""

# sqlglot's simplify is no substitute. It changes floating-point results (x + 0.1 = 0.3 becomes x = 0.2, and
# x * (y * z) loses its brackets), and it leaves casts, IN and CASE on constants as they are.

from sqlglot import exp

from sqlroc.engines.chain import joined
from sqlroc.engines.constants import evaluated, fields, is_constant, is_null

_COMPUTABLE = (
    *(exp.Predicate, exp.Connector, exp.Not, exp.DPipe, exp.Add, exp.Sub, exp.Mul, exp.Div, exp.Pow, exp.Bracket),
    *(exp.Coalesce, exp.Nullif, exp.Least, exp.Greatest, exp.Abs, exp.Floor, exp.Ceil, exp.Ln, exp.Sqrt, exp.Lower),
    *(exp.Length, exp.ArrayAppend),
)


def folded(node: exp.Expr) -> exp.Expr:
    """The node, or a simpler one that means the same.

    >>> from sqlglot import parse_one
    >>> for sql in ("1 + 2", "x > 0 AND true", "list_contains([a, b], x)", "{'tp': a, 'fp': b}['fp']"):
    ...     print(folded(parse_one(sql, dialect="duckdb")).sql("duckdb"))
    3
    x > 0
    x IN (a, b)
    b
    """
    is_computable = isinstance(node, _COMPUTABLE) or _called(node) == "list_unique"
    if is_computable and all(map(is_constant, node.iter_expressions())):
        return evaluated(node)
    if isinstance(node, exp.Cast) and is_constant(node) and not is_null(node):
        return evaluated(node)
    return _on_lists(node) or _on_structs(node) or _on_values(node) or node


def _called(node: exp.Expr) -> str | None:
    return node.name.lower() if isinstance(node, exp.Anonymous) else None


def _on_values(node: exp.Expr) -> exp.Expr | None:
    result: exp.Expr | None = None
    match node:
        case exp.Paren(this=inner) if not isinstance(inner, exp.Binary | exp.Unary | exp.Between | exp.In):
            result = exp.Tuple(expressions=[inner]) if isinstance(node.parent, exp.GroupingSets) else inner
        case exp.And() | exp.Or():
            neutral, decisive = (exp.Boolean(this=isinstance(node, kind)) for kind in (exp.And, exp.Or))
            others = [side for side in (node.this, node.expression) if side != neutral]
            result = decisive if decisive in others else others[0] if len(others) == 1 else None
        case exp.EQ() | exp.NEQ() | exp.GT() | exp.GTE() | exp.LT() | exp.LTE():
            result = exp.cast(exp.null(), "BOOLEAN") if any(map(is_null, node.iter_expressions())) else None
        case exp.Min(this=only) | exp.Max(this=only) if is_constant(only):
            result = None if isinstance(node.parent, exp.Window | exp.Filter) else only
        case exp.DPipe(
            this=exp.DPipe(expression=exp.Literal(is_string=True) as left),
            expression=exp.Literal(is_string=True) as right,
        ):
            result = exp.DPipe(this=node.this.this, expression=exp.Literal.string(left.name + right.name))
        case exp.Filter(this=aggregate, expression=exp.Where(this=condition)):
            argument = aggregate.expressions[0] if isinstance(aggregate, exp.Anonymous) else aggregate.this
            counted = exp.Literal.number(1) if isinstance(argument, exp.Star) else argument
            if argument:
                argument.replace(exp.case().when(condition, counted))
            result = aggregate
    return result


def _on_structs(node: exp.Expr) -> exp.Expr | None:
    match node:
        case exp.Bracket(this=exp.Struct() as whole, expressions=[exp.Literal() as key]):
            return fields(whole)[key.name]
        case exp.NullSafeEQ(this=exp.Struct() as left, expression=exp.Struct() as right):
            pairs = zip(fields(left).values(), fields(right).values(), strict=True)
            return exp.and_(*(exp.NullSafeEQ(this=a, expression=b) for a, b in pairs))
    return None


def _on_lists(node: exp.Expr) -> exp.Expr | None:
    """For lists whose items are written out."""
    arguments = list(node.iter_expressions())
    if not arguments or not isinstance(arguments[0], exp.Array):
        return None
    items: list[exp.Expr] = arguments[0].expressions
    if isinstance(node, exp.ArrayContains):
        return arguments[1].isin(*items) if items else exp.false()
    if isinstance(node, exp.ArrayPosition) or _called(node) == "list_position":
        places = [exp.If(this=item, true=exp.convert(place)) for place, item in enumerate(items, start=1)]
        return exp.Case(this=arguments[1], ifs=places)
    if isinstance(node, exp.Length):
        return exp.convert(len(items))
    if _called(node) == "list_bool_and":
        return exp.and_(*items)
    if _called(node) == "list_count":
        return joined(exp.Add, (exp.case().when(each.is_(exp.null()), "0").else_("1") for each in items))
    return None
