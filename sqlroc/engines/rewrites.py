"""Passes that keep DuckDB's meaning on engines whose own rules differ. Each dialect lists those that it needs."""

import re

from sqlglot import exp

from sqlroc.engines.chain import Chain, is_users, joined, sources
from sqlroc.engines.constants import is_constant, is_null

_ACTIVE = re.compile(r"(\\|(?<=\$)\{|\{(?=[{%#]))")


def native_calls(chain: Chain) -> None:
    """native.f(x) in a stand-in is the engine's own f, which sqlglot must not take for DuckDB's.

    >>> Chain.show(native_calls, "SELECT native.to_unixtime(x)")
    result: SELECT TO_UNIXTIME(x)
    """
    chain.replace(exp.Dot, lambda call: call.expression if call.this.name == "native" else None)


def replace_everywhere(chain: Chain) -> None:
    """For an engine whose regexp_replace() replaces every match, and has no flag to ask for that.

    >>> Chain.show(replace_everywhere, "SELECT regexp_replace(x, 'a', 'b', 'g')")
    result: SELECT REGEXP_REPLACE(x, 'a', 'b')
    """
    chain.replace(exp.RegexpReplace, lambda call: call.set("modifiers", None))


def plain_numbers(chain: Chain) -> None:
    """0.5 is a DOUBLE and not a decimal, a division by 0 is no error, and a truth is cast to an INT.

    >>> Chain.show(plain_numbers, "SELECT 0.5 * a / b, CAST(a > b AS BIGINT)")
    result: SELECT 0.5e0 * a / NULLIF(b, 0), CAST(a > b AS INT)
    """

    def as_double(number: exp.Literal) -> None:
        if number.is_number and "." in number.name and "e" not in number.name:
            number.set("this", f"{number.name}e0")

    def safely(division: exp.Div) -> None:
        division.set("safe", False)
        if not isinstance(division.expression, exp.Literal | exp.Nullif):
            division.set("expression", exp.Nullif(this=division.expression.unnest(), expression=exp.convert(0)))

    def counted(cast: exp.Cast) -> exp.Expr | None:
        is_truth = isinstance(cast.this.unnest(), exp.Predicate) and cast.to.is_type(*exp.DataType.INTEGER_TYPES)
        return exp.cast(cast.this, "INT") if is_truth else None

    chain.replace(exp.Literal, as_double)
    chain.replace(exp.Div, safely)
    chain.replace(exp.Cast, counted)


def inert_text(chain: Chain) -> None:
    """Text stays text. A backslash follows PostgreSQL's settings, and Spark and templates look for braces.

    >>> Chain.show(inert_text, "SELECT 'a${b}'")
    result: SELECT 'a$' || CHR(123) || 'b}'
    """

    def spelt(text: exp.Literal) -> exp.Expr | None:
        if not text.is_string or not _ACTIVE.search(text.name):
            return None
        parts = enumerate(_ACTIVE.split(text.name))  # every second one is a match
        pieces = [exp.Chr(expressions=[exp.convert(ord(each))]) if n % 2 else exp.convert(each) for n, each in parts]
        return joined(exp.DPipe, pieces)

    chain.replace(exp.Literal, spelt)


def extremes_skip_nulls(chain: Chain) -> None:
    """For an engine whose least() and greatest() are NULL where any argument is.

    >>> Chain.show(extremes_skip_nulls, "SELECT least(a, b), greatest(a, 0)", "trino")
    result: SELECT LEAST(COALESCE(a, b), COALESCE(b, a)), GREATEST(COALESCE(a, 0), 0)
    """

    def skipping(extreme: exp.Expr) -> exp.Expr:
        values = [each for each in extreme.iter_expressions() if not is_null(each)] or [extreme.this]
        if len(values) == 1:
            return values[0]
        fillers = [each for each in values if is_constant(each)] or values
        first, *others = [
            each if is_constant(each) else exp.func("coalesce", each, *(x for x in fillers if x is not each))
            for each in values
        ]
        return type(extreme)(this=first, expressions=others, ignore_nulls=False)

    chain.replace((exp.Least, exp.Greatest), skipping)


def common_key_types(chain: Chain) -> None:
    """Two of the user's tables may hold one key in two types, which differ once they are in an array or are text.

    A CASE has the type that suits both of its branches, and the engine drops the dead one before it plans the join.

    >>> sql = 'SELECT x FROM "rows" AS r JOIN "cutoffs" AS c ON r.g IS NOT DISTINCT FROM c.g'
    >>> Chain.show(common_key_types, sql)  # doctest: +NORMALIZE_WHITESPACE
    result: SELECT x FROM "rows" AS r JOIN "cutoffs" AS c ON CASE WHEN TRUE THEN r.g ELSE c.g END IS NOT DISTINCT
        FROM CASE WHEN FALSE THEN r.g ELSE c.g END
    """
    tables: dict[str, set[str]] = {}  # those of the user that each step reads

    def read_by(source: exp.Expr) -> set[str]:
        return {source.sql()} if is_users(source) else tables.get(source.name, set())

    for name, select in chain.selects():
        tables.setdefault(name, set()).update(*map(read_by, sources(select)))
        for join in select.args.get("joins") or []:
            if read_by(join.this) - read_by(sources(select)[0]):
                for match in list(join.find_all(exp.NullSafeEQ)):
                    left, right = (
                        exp.case().when(exp.convert(is_left), match.left).else_(match.right)
                        for is_left in (True, False)
                    )
                    match.replace(exp.NullSafeEQ(this=left, expression=right))


def joins_by_text(chain: Chain) -> None:
    """For an engine that hashes a join only on plain equality, and so not on IS NOT DISTINCT FROM.

    >>> sql = "SELECT x FROM a JOIN b ON a.g IS NOT DISTINCT FROM b.g"
    >>> Chain.show(joins_by_text, sql)  # doctest: +NORMALIZE_WHITESPACE
    result: SELECT x FROM a JOIN b ON COALESCE(CAST(a.g AS TEXT), '') = COALESCE(CAST(b.g AS TEXT), '') AND a.g IS
        NOT DISTINCT FROM b.g
    """

    def hashed(match: exp.NullSafeEQ) -> exp.Expr | None:
        if not isinstance(match.find_ancestor(exp.Join, exp.Select), exp.Join):
            return None
        left, right = (exp.func("coalesce", exp.cast(each, "TEXT"), "''") for each in match.iter_expressions())
        return exp.and_(left.eq(right), match.copy())

    chain.replace(exp.NullSafeEQ, hashed)
