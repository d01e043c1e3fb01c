"""Makes each step plain SQL with named columns: no stars, structs, lists, lateral aliases or QUALIFY."""

# sqlglot's qualify is no substitute. It does not open structs, and without the schema of the user's table it fails on
# the subquery that checks the labels.

from dataclasses import dataclass, field

from sqlglot import exp

from sqlroc.engines.chain import Chain, bracketed, branches, is_users, sources
from sqlroc.engines.constants import fields, is_constant, struct
from sqlroc.engines.scalars import Scalars
from sqlroc.engines.windows import write_out_windows

ITEM = "sqlroc_item"
# Without groups these are constants too, but a join or a GROUP BY needs a column.
_GROUPS = ("sqlroc_grp", "grp")


@dataclass
class Shape:
    """What a step gives: each value as its plain columns would make it up, and which of those are constant."""

    values: dict[str, exp.Expr] = field(default_factory=dict)
    constants: dict[str, exp.Expr] = field(default_factory=dict)

    def flat(self, name: str, value: exp.Expr, projections: list[exp.Expr]) -> exp.Expr:
        """Adds a projection for each plain part of the value, and gives the value in terms of those."""
        if isinstance(value, exp.Struct):
            return struct({key: self.flat(f"{name}_{key}", each, projections) for key, each in fields(value).items()})
        if isinstance(value, exp.Array):
            items = enumerate(value.expressions, start=1)
            return exp.Array(expressions=[self.flat(f"{name}_{n}", each, projections) for n, each in items])
        while any(each.alias_or_name == name for each in projections):
            name += "_"
        if is_constant(value) and name not in _GROUPS:
            self.constants[name] = value.copy()
        is_named = isinstance(value, exp.Column) and value.name == name
        projections.append(value if is_named else exp.alias_(value, name, copy=False))
        return exp.column(name)


class Columns:
    def __init__(self, chain: Chain, scalars: Scalars) -> None:
        self.chain, self.scalars = chain, scalars
        self.shapes: dict[str, Shape] = {}

    def add(self, name: str, query: exp.Query) -> str:
        """Adds a query, whose sources are steps already, to the chain.

        >>> def spell_out(chain):
        ...     columns = Columns(chain, Scalars([]))
        ...     for name in list(chain.steps):
        ...         columns.add(name, chain.steps.pop(name))
        >>> Chain.show(spell_out, "WITH a AS (SELECT {'x': p, 'y': q} AS s) SELECT *, s.x + 1 AS u, u * 2 AS v FROM a")
        a: SELECT p AS s_x, q AS s_y
        result: SELECT s_x, s_y, s_x + 1 AS u, (s_x + 1) * 2 AS v FROM a
        """
        if qualify := query.args.pop("qualify", None):
            assert isinstance(query, exp.Select)
            inner = self.add(f"{name}_all", query.select(qualify.this.as_("qualifies"), copy=False))
            return self.add(
                name, exp.select(exp.Star(except_=[exp.column("qualifies")])).from_(inner).where("qualifies")
            )
        first, *others = selects = branches(query)
        shape, *_ = [_Step(select, self.shapes, self.scalars).spelt_out() for select in selects]
        for select in others:
            names = zip(select.expressions, first.named_selects, strict=True)
            select.set("expressions", [each.unalias().as_(alias) for each, alias in names])
            shape.constants.clear()
        name = self.chain.add(name, query)
        self.shapes[name] = shape
        return name


class _Step:
    """One SELECT, and the names that it can see."""

    def __init__(self, select: exp.Select, shapes: dict[str, Shape], scalars: Scalars) -> None:
        self.select, self.scalars = select, scalars
        self.inputs: dict[str, dict[str, exp.Expr]] = {}
        self.aliases: dict[str, exp.Expr] = {}
        all_sources = sources(select)
        has_right_join = any(join.side == "RIGHT" for join in select.args.get("joins") or [])
        for source in all_sources:
            shape = Shape() if is_users(source) else shapes[source.name]
            join = source.parent if isinstance(source.parent, exp.Join) else None
            constants = {} if has_right_join or (join and join.side) else shape.constants
            table = source.alias_or_name if len(all_sources) > 1 or select.args.get("order") else None
            self.inputs[source.alias_or_name] = {
                name: value.transform(_read_from, table, constants) for name, value in shape.values.items()
            }
            if join and join.kind == "CROSS" and constants.keys() == shape.values.keys():
                join.pop()  # a step of constants has one row

    def spelt_out(self) -> Shape:
        write_out_windows(self.select)
        shape, projections = Shape(), list[exp.Expr]()
        for projection in list(self.select.expressions):
            for name, value in self._values(projection):
                self.aliases.setdefault(name, value.copy())
                if name not in shape.values:
                    shape.values[name] = shape.flat(name, value, projections)
        self.select.set("expressions", projections)
        for clause in [self.select.args.get(key) for key in ("where", "having", "group", "order")]:
            if clause:
                self._rewrite(clause)
        for join in self.select.args.get("joins") or []:
            if condition := join.args.get("on"):
                join.set("on", self._expanded(condition))
        if (group := self.select.args.get("group")) and group.args.pop("all", None):
            group.set("expressions", [each.unalias().copy() for each in projections if not each.find(exp.AggFunc)])
        _open_keys(self.select)
        return shape

    def _rewrite(self, clause: exp.Expr) -> None:
        for child in list(clause.iter_expressions()):
            child.replace(self._expanded(child))

    def _values(self, projection: exp.Expr) -> list[tuple[str, exp.Expr]]:
        star = projection.this if isinstance(projection, exp.Column) else projection
        if isinstance(star, exp.Star):
            left_out = {column.name for column in star.args.get("except_") or []}
            replaced = {each.alias: self._expanded(each.this) for each in star.args.get("replace") or []}
            return [
                (name, replaced.get(name, value).copy())
                for table, values in self.inputs.items()
                if projection.text("table") in ("", table)
                for name, value in values.items()
                if name not in left_out
            ]
        value = self._expanded(projection.unalias())
        for unnest in list(value.find_all(exp.Explode)):
            item = unnest.this if isinstance(unnest.this, exp.Struct) else self._unnested(unnest.this)
            if isinstance(item, exp.Struct):
                return list(fields(item).items())
            value = item if unnest is value else value
            unnest.replace(item)
        if isinstance(value, exp.Anonymous) and value.name == "generate_subscripts":
            value = exp.column(ITEM)
        is_named = isinstance(projection, exp.Alias | exp.Column)
        return [(projection.alias_or_name if is_named else f"value_{len(self.aliases)}", value)]

    def _unnested(self, items: exp.Expr) -> exp.Expr:
        """Joins a row for each item. Where the items are values of the row, it joins their numbers."""
        is_written = isinstance(items, exp.Array) and not is_constant(items)
        joined = exp.convert(list(range(1, len(items.expressions) + 1))) if is_written else items
        alias = exp.TableAlias(this=exp.to_identifier("sqlroc_items"), columns=[exp.to_identifier(ITEM)])
        table = exp.Unnest(expressions=[joined.copy()], alias=alias)
        if self.select.args.get("from_"):
            self.select.append("joins", exp.Join(this=table, kind="CROSS"))
        else:
            self.select.set("from_", exp.From(this=table))
        if self.select.args.get("group"):
            self.select.group_by(ITEM, copy=False)
        return _picked(items.expressions) if is_written else exp.column(ITEM)

    def _expanded(self, node: exp.Expr) -> exp.Expr:
        root = exp.Tuple(expressions=[node.copy()])
        for column in list(root.find_all(exp.Column)):
            if (value := self._resolved(column)) is not None:
                column.replace(bracketed(value.copy(), column))
        return self.scalars.expand(root.transform(self.scalars.each_item, copy=False).expressions[0])

    def _resolved(self, column: exp.Column) -> exp.Expr | None:
        """As in DuckDB: a source's column, or else an alias of this SELECT, or else a source's whole row."""
        name, *path = [part.name for part in column.parts]
        if path and path[0] in self.inputs.get(name, {}):
            value = self.inputs[name][path.pop(0)]
        elif found := [values[name] for values in self.inputs.values() if name in values]:
            value = found[0]
        elif column.this.quoted:
            return None
        elif name in self.aliases:
            value = self.aliases[name]
        elif name in self.inputs and not path:
            value = struct({key: each.copy() for key, each in self.inputs[name].items()})
        else:
            return None
        for key in path:
            assert isinstance(value, exp.Struct), column
            value = fields(value)[key]
        return value


def _read_from(node: exp.Expr, table: str | None, constants: dict[str, exp.Expr]) -> exp.Expr:
    if not isinstance(node, exp.Column):
        return node
    return constants[node.name].copy() if node.name in constants else exp.column(node.name, table)


def _picked(items: list[exp.Expr]) -> exp.Expr:
    """The item of the joined number."""
    if isinstance(items[0], exp.Struct):
        each_fields = [fields(each) for each in items if isinstance(each, exp.Struct)]
        return struct({key: _picked([each[key] for each in each_fields]) for key in each_fields[0]})
    cases = [exp.If(this=exp.convert(number), true=item) for number, item in enumerate(items, start=1)]
    return exp.Case(this=exp.column(ITEM), ifs=cases)


def _open_keys(select: exp.Select) -> None:
    """In GROUP BY, PARTITION BY and ORDER BY, a struct stands for its fields, and a constant for nothing."""

    def parts(key: exp.Expr) -> list[exp.Expr]:
        if isinstance(key, exp.Ordered):
            return [exp.Ordered(**key.args | {"this": each}) for each in parts(key.this)]
        if isinstance(key, exp.Struct):
            return [part for each in fields(key).values() for part in parts(each)]
        if isinstance(key, exp.Paren | exp.Tuple):
            return [exp.Tuple(expressions=[part for each in key.iter_expressions() for part in parts(each)])]
        return [] if is_constant(key) else [key.copy()]

    for node in reversed(list(select.find_all(exp.Group, exp.GroupingSets, exp.Order, exp.Window))):
        clause = "partition_by" if isinstance(node, exp.Window) else "expressions"
        keys = [part for key in node.args.get(clause) or [] for part in parts(key)]
        node.set(clause, list({key.sql(): key for key in keys}.values()))
        if isinstance(node, exp.Order) and not keys:
            node.pop()
