"""Spells out each step's columns: stars become names, and each struct becomes a column for each field."""

# sqlglot's qualify, which its pushdown_projections needs, is no substitute. It does not open structs, and without
# the schema of the user's table it fails on the subquery that checks the labels.

from sqlglot import exp

from sqlroc.engines.chain import Chain, branches, sources

Shape = dict[str, list[str]]  # a step's columns, each with its fields where it is a struct


def spell_out(chain: Chain) -> None:
    shapes: dict[str, Shape] = {}
    for name, query in chain.steps.items():
        shapes[name] = [_spell_out(select, shapes) for select in branches(query)][0]  # noqa: RUF015


def _spell_out(select: exp.Select, shapes: dict[str, Shape]) -> Shape:
    inputs = {each.alias_or_name: shapes.get(each.name, {}) for each in sources(select) if not each.this.quoted}
    select.set("expressions", [column for each in select.expressions for column in _without_star(each, inputs)])
    if inputs:
        _open_structs(
            select, {name: fields for shape in inputs.values() for name, fields in shape.items()}, set(inputs)
        )
    shape: Shape = {}
    flat: list[exp.Expr] = []
    for projection in select.expressions:
        name, value = projection.alias_or_name, projection.unalias()
        if isinstance(value, exp.Explode) and isinstance(value.this, exp.Struct):
            shape |= {field: [] for field in _fields(value.this)}
            flat += [_named(each, field) for field, each in _fields(value.this).items()]
        elif isinstance(value, exp.Struct):
            shape[name] = list(_fields(value))
            flat += [_named(each, f"{name}_{field}") for field, each in _fields(value).items()]
        else:
            shape[name] = []
            flat.append(projection)
    select.set("expressions", flat)
    return shape


def _named(value: exp.Expr, name: str) -> exp.Expr:
    return value if isinstance(value, exp.Column) and value.name == name else exp.alias_(value, name)


def _fields(struct: exp.Struct) -> dict[str, exp.Expr]:
    return {field.this.name: field.expression for field in struct.expressions}


def _without_star(projection: exp.Expr, inputs: dict[str, Shape]) -> list[exp.Expr]:
    star = projection.this if isinstance(projection, exp.Column) else projection
    if not isinstance(star, exp.Star):
        return [projection]
    left_out = {column.name for column in star.args.get("except_") or []}
    replaced = {alias.alias: alias for alias in star.args.get("replace") or []}
    return [
        replaced.get(name) or exp.column(name, table if len(inputs) > 1 else None)
        for table, shape in inputs.items()
        if projection.text("table") in ("", table)
        for name in shape
        if name not in left_out
    ]


def _open_structs(select: exp.Select, visible: Shape, tables: set[str]) -> None:
    """A field becomes its column, and a whole struct its fields: a list in a clause, pairs in a comparison."""
    for column in list(select.find_all(exp.Column)):
        parts = [part.name for part in column.parts]
        table = parts.pop(0) if len(parts) > 1 and parts[0] in tables else None
        name, *field = parts
        if field:
            column.replace(exp.column(f"{name}_{field[0]}", table))
        elif fields := visible.get(name):
            opened = [exp.column(f"{name}_{each}", table) for each in fields]
            struct = exp.Struct(
                expressions=[
                    exp.PropertyEQ(this=exp.to_identifier(key), expression=each)
                    for key, each in zip(fields, opened, strict=True)
                ]
            )
            if column.parent is select:
                column.replace(exp.alias_(struct, name))
            elif isinstance(column.parent, exp.Alias | exp.Explode | exp.NullSafeEQ):
                column.replace(struct)
            else:
                column.replace(opened)
    for comparison in list(select.find_all(exp.NullSafeEQ)):
        if isinstance(comparison.left, exp.Struct) and isinstance(comparison.right, exp.Struct):
            pairs = zip(_fields(comparison.left).values(), _fields(comparison.right).values(), strict=True)
            comparison.replace(exp.and_(*(exp.NullSafeEQ(this=left, expression=right) for left, right in pairs)))


def prune(chain: Chain) -> None:
    """Keeps the steps and columns that the last step needs. Checks stay, because WHERE clauses depend on them."""
    steps, last = chain.steps, chain.last
    needed = {last: set(steps[last].named_selects)}
    for name in reversed(steps):
        if name not in needed:
            continue
        query = steps[name]
        keep = [column in needed[name] for column in query.named_selects]
        for select in branches(query):
            if name != last:
                select.set("order", select.args.get("order") if select.args.get("limit") else None)
                if not select.args.get("distinct") and not query.args.get("distinct"):
                    select.set(
                        "expressions", [each for each, kept in zip(select.expressions, keep, strict=True) if kept]
                    )
            _drop_unused_windows(select)
            for source in sources(select):
                needed.setdefault(source.name, set()).update(
                    column.name for column in select.find_all(exp.Column) if column.table in ("", source.alias_or_name)
                )
    chain.steps = {name: query for name, query in steps.items() if name in needed}


def _drop_unused_windows(select: exp.Select) -> None:
    used = {window.text("alias") for each in select.expressions for window in each.find_all(exp.Window)}
    select.set("windows", [window for window in select.args.get("windows") or [] if window.name in used])
