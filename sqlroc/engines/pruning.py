"""Drops what the result does not need."""

from sqlglot import exp

from sqlroc.engines.chain import Chain, branches, is_users, sources


def prune(chain: Chain) -> None:
    """Keeps the steps and columns that the last step needs. Checks stay, because WHERE clauses depend on them.

    >>> sql = 'WITH a AS (SELECT x, y FROM "t" ORDER BY x), b AS (SELECT y FROM a) SELECT x FROM a WHERE true'
    >>> Chain.show(prune, sql)
    a: SELECT x FROM "t"
    result: SELECT x FROM a
    """
    *_, last = chain.steps
    needed = {last: set(chain.result.named_selects)}
    for name, query in reversed(chain.steps.items()):
        for select in branches(query) if name in needed else []:
            if name != last:
                select.set("order", None)
            if not select.args.get("distinct") and not query.args.get("distinct"):
                kept = [each for each in select.expressions if each.alias_or_name in needed[name]]
                select.set("expressions", kept or select.expressions[:1])
            if select.args.get("where") == exp.Where(this=exp.true()):
                select.set("where", None)
            for source in sources(select):
                read = (each.name for each in select.find_all(exp.Column) if each.table in ("", source.alias_or_name))
                needed.setdefault("" if is_users(source) else source.name, set()).update(read)
    # The user's tables are read first, where no step can hide one of the same name.
    first = {name: chain.steps[name] for name, select in chain.selects() if any(map(is_users, sources(select)))}
    chain.steps = {name: query for name, query in (first | chain.steps).items() if name in needed}
