"""Makes any kind of `data` readable from SQL, with its columns under plain aliases."""

import os
import re
import tempfile
import uuid
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from datetime import date, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

import duckdb
import numpy as np
import polars as pl
import pyarrow as pa
import sqlglot

from sqlroc.catalog.names import find, listing, name_of
from sqlroc.catalog.quoting import Sql, identifier, literal
from sqlroc.connections.older_files import create_twins
from sqlroc.connections.sessions import Connection, connect, session
from sqlroc.data import files, frames
from sqlroc.data.files import parquet, paths
from sqlroc.errors import SqlrocError, wrong_kind
from sqlroc.interrupts import adopt

if TYPE_CHECKING:
    import pandas

Data: TypeAlias = (
    "pl.DataFrame | pl.LazyFrame | pandas.DataFrame | pa.Table | Mapping[str, Any] | duckdb.DuckDBPyRelation"
    " | str | os.PathLike[str]"
)
Column: TypeAlias = str | pl.Expr | pl.Series | np.ndarray[Any, Any]
Role: TypeAlias = Literal["label", "number", "key", "clock"]  # A clock is a time, to be read in its own zone.


@dataclass
class Needs:
    """The columns that a call reads, by alias. Aliases keep DuckDB from confusing `score` with `Score`."""

    columns: dict[str, str | pl.Expr] = field(default_factory=dict)
    roles: dict[str, Role] = field(default_factory=dict)
    whole: bool = False
    as_text: bool = False  # whether the cells of a text file stay text, apart from the numbers
    classes: list[object] = field(default_factory=list)  # the positive and negative labels, which are never missing

    def add(self, column: object, role: Role, argument: str = "a column") -> str:
        if not isinstance(column, str | pl.Expr):
            raise wrong_kind(argument, column, "a column name, an array or a Polars expression")
        alias = f"sqlroc_c{len(self.columns):04}"  # They sort in the order of adding.
        self.columns[alias], self.roles[alias] = column, role
        return alias

    def name(self, alias: str) -> str:
        return name_of(self.columns[alias])

    def names(self, role: Role | None = None) -> list[str]:
        """The plain names, for a source that cannot evaluate an expression."""
        if any(isinstance(column, pl.Expr) for column in self.columns.values()):
            raise SqlrocError("a Polars expression needs a Polars frame as data. Give a column name.")
        return list(dict.fromkeys(self.name(alias) for alias in self.columns if role in (None, self.roles[alias])))


@dataclass
class Source:
    con: Connection
    query: Sql
    rest: dict[str, str]  # for Needs.whole: all of the source's columns, by alias
    dtypes: dict[str, pl.DataType] = field(default_factory=dict)
    frame: pl.DataFrame | None = None  # the rows, where they are in memory
    view: str | None = None  # a name for `query`, where it has one
    is_private: bool = False  # whether `con` ends with the call


@contextmanager
def open_source(
    data: Data, needs: Needs, con: Connection | None, table: str | None = None, encoding: str | None = None
) -> Iterator[Source]:
    """`table` picks a table of a DuckDB file or a sheet of a spreadsheet. `encoding` is that of a text file."""
    with ExitStack() as cleanup:
        if isinstance(data, str | os.PathLike):
            yield _from_name(os.fspath(data), needs, con, table, encoding, cleanup)
            return
        is_private, con = con is None, cleanup.enter_context(session(con))
        if isinstance(data, duckdb.DuckDBPyRelation):
            yield _from_relation(data, needs, con, cleanup)
        else:
            frame = frames.as_polars(data, lambda available: _positions(available, needs))
            yield replace(_from_frame(frame, needs, con, cleanup), is_private=is_private)


def in_memory(data: Data, needs: Needs) -> pl.DataFrame | None:
    """The data as a Polars frame, if it is a table in memory."""
    if isinstance(data, str | os.PathLike | duckdb.DuckDBPyRelation):
        return None
    frame = frames.as_polars(data, lambda available: _positions(available, needs))
    return frame if isinstance(frame, pl.DataFrame) else None


def table_name(con: Connection, name: str) -> Sql | None:
    """The table or view of that very name, or else the one that it names as schema.table."""
    known = "SELECT lower(table_catalog), lower(table_schema), lower(table_name) FROM information_schema.tables"
    tables = con.execute(known).fetchall()
    if any(name.lower() == table for _, _, table in tables):
        return identifier(name)
    try:
        parts = [part.name for part in sqlglot.to_table(name, dialect="duckdb").parts]
    except (sqlglot.errors.SqlglotError, ValueError):
        return None
    path = tuple(part.lower() for part in parts)
    return identifier(*parts) if any(path in (each, each[1:], each[2:], each[::2]) for each in tables) else None


def stored_tables(con: Connection) -> list[str]:
    """The tables and views, each spelled as `table_name` finds it."""
    query = "SELECT table_schema, table_name FROM information_schema.tables WHERE table_catalog = current_database()"
    return sorted(
        name if schema == "main" else sqlglot.exp.table_(name, schema).sql("duckdb")
        for schema, name in con.execute(query).fetchall()
    )


def column_types(con: Connection, table: str) -> dict[str, str]:
    return {name: kind for name, kind, *_ in con.execute(f"DESCRIBE SELECT * FROM {table}").fetchall()}


def _from_name(
    name: str, needs: Needs, con: Connection | None, table: str | None, encoding: str | None, cleanup: ExitStack
) -> Source:
    path, suffix = Path(name).expanduser(), Path(name).suffix.lower()
    if con is not None:
        cleanup.enter_context(session(con))
        if found := table_name(con, name):
            return _from_sql(found, needs, con)
    if not name or not (path.is_file() or path.is_dir() or any(mark in name for mark in "*?[")):
        tables = "To read a table, pass con=." if con is None else f"The tables are: {listing(stored_tables(con))}."
        raise SqlrocError(
            f"there is no file or table {name!r}. {tables if con is not None or not suffix else ''}".strip()
        )
    parts = paths.expand(path)
    kind = paths.kind(parts)
    if kind == "DuckDB":
        return _from_database(parts[0], needs, table, cleanup)
    con = con or cleanup.enter_context(session(None))
    if kind == "Parquet":
        dataset = parquet.Dataset(con, parts)
        chosen, rest = _choose(dataset.names, needs), _rest(dataset.names, needs)
        dtypes = {alias: lost for alias, name in chosen.items() if (lost := dataset.lost_type(name)) is not None}
        return Source(con, dataset.query(chosen | rest, needs.roles), rest, dtypes)
    frame = files.scan(
        parts, needs.names(), _scratch(cleanup), numbers=needs.names("number"), labels=needs.names("label"),
        classes=[str(each) for each in needs.classes], whole=needs.whole, as_text=needs.as_text, sheet=table,
        encoding=encoding,
    )  # fmt: skip
    return _from_frame(frame, needs, con, cleanup)


def _from_database(path: Path, needs: Needs, table: str | None, cleanup: ExitStack) -> Source:
    con = adopt(cleanup.enter_context(connect(config={"temp_directory": _scratch(cleanup).as_posix()})))
    con.execute(f"ATTACH {literal(str(path))} AS sqlroc_file (READ_ONLY, TYPE duckdb); USE sqlroc_file")
    create_twins(con)
    tables = stored_tables(con)
    if table is None and len(tables) != 1:
        raise SqlrocError(
            f"say which table of {path} to read, with --table (in Python, its name and con=): {listing(tables)}."
        )
    found = table_name(con, tables[0] if table is None else table)
    if found is None:
        raise SqlrocError(f"there is no table {table!r} in {path}. The tables are: {listing(tables)}.")
    return _from_sql(found, needs, con)


def _choose(available: list[str], needs: Needs) -> dict[str, str]:
    needs.names()
    return {alias: available[find(needs.name(alias), available)] for alias in needs.columns}


def _selection(available: list[str], needs: Needs) -> tuple[str, dict[str, str]]:
    chosen, rest = _choose(available, needs), _rest(available, needs)
    for alias, found in chosen.items():
        name = needs.name(alias)
        renamed = [each for each in available if re.fullmatch(rf"{re.escape(name)}_\d+", each)]
        if found != name and renamed:
            raise SqlrocError(
                f"{name!r} could be the column {found!r} or {renamed[0]!r}, as DuckDB renames columns that differ "
                "only in letter case. Give one of these names."
            )
    # By position, because SQL does not tell `S` from `s`.
    positions = {alias: available.index(name) for alias, name in chosen.items()}
    positions |= {alias: position for position, alias in enumerate(rest)}
    return ", ".join(f"#{position + 1} AS {alias}" for alias, position in positions.items()), rest


def _rest(available: list[str], needs: Needs) -> dict[str, str]:
    return {f"sqlroc_r{index}": name for index, name in enumerate(available)} if needs.whole else {}


def _from_sql(table: str, needs: Needs, con: Connection) -> Source:
    selection, rest = _selection(list(column_types(con, table)), needs)
    return Source(con, Sql(f"SELECT {selection} FROM {table}"), rest)


def _from_relation(relation: duckdb.DuckDBPyRelation, needs: Needs, con: Connection, cleanup: ExitStack) -> Source:
    """A relation belongs to a connection that must not be changed, so its rows pass through a file."""
    selection, rest = _selection(relation.columns, needs)
    path = _scratch(cleanup) / "rows.parquet"
    chosen = relation.project(selection)
    # Parquet would turn a HUGEINT, the type of every sum, into a DOUBLE.
    exact = [
        f"{name}::BIGINT AS {name}" if "HUGEINT" in str(kind) else name
        for name, kind in zip(chosen.columns, chosen.types, strict=True)
    ]
    chosen.project(", ".join(exact)).write_parquet(str(path), compression="uncompressed")
    return Source(con, Sql(f"FROM {parquet.read(path)}"), rest)


def _positions(available: list[str], needs: Needs) -> list[int]:
    # An array has become an expression that reads no column.
    named = {
        alias: column
        for alias, column in needs.columns.items()
        if isinstance(column, str) or not column.meta.is_literal()
    }
    names = available if needs.whole else replace(needs, columns=named).names()
    return [find(name, available, exact=True) for name in names]


def _from_frame(frame: pl.DataFrame | pl.LazyFrame, needs: Needs, con: Connection, cleanup: ExitStack) -> Source:
    available = frame.collect_schema().names()
    rest = _rest(available, needs)
    chosen = frame.lazy().select(
        (column if isinstance(column, pl.Expr) else pl.nth(find(column, available, exact=True))).alias(alias)
        for alias, column in (needs.columns | rest).items()
    )
    dtypes = dict(chosen.collect_schema())
    # A duration must not pass as a number by way of its stand-in.
    numbers = {alias for alias, role in needs.roles.items() if role == "number"}
    castable = {alias: kind for alias, kind in dtypes.items() if not (kind == pl.Duration and alias in numbers)}
    chosen = chosen.cast(pl.Schema(frames.stand_ins(castable)))
    # An Enum's order decides which folds are the earlier ones, and the order of groups.
    ordered = ", ".join(
        f"CAST({alias} AS ENUM({', '.join(map(literal, kind.categories))})) AS {alias}"
        for alias, kind in dtypes.items()
        if isinstance(kind, pl.Enum) and len(kind.categories) and needs.roles.get(alias) == "key" and not needs.whole
    )
    select = f"SELECT * REPLACE ({ordered}) FROM" if ordered else "FROM"
    if isinstance(frame, pl.LazyFrame):  # It may not fit in memory.
        path = _scratch(cleanup) / "rows.parquet"
        chosen.sink_parquet(path, compression="lz4", statistics=False)
        return Source(con, Sql(f"{select} {parquet.read(path)}"), rest, dtypes)
    rows = chosen.collect()
    view = lend(con, rows, cleanup)
    return Source(con, Sql(f"{select} {view}"), rest, dtypes, rows, None if ordered else view)


def meet_half_floats(source: Source, scores: Iterable[str | None], thresholds: Iterable[object]) -> None:
    """DuckDB has no Float16, in which 0.8 is 0.7998. So the score nearest to a threshold becomes it."""
    halves = [alias for alias in scores if alias and source.dtypes.get(alias) == pl.Float16]
    nearest = {float(np.float16(each)): each for each in thresholds if isinstance(each, float) and abs(each) < 65504}
    if halves and nearest:
        meanings = f"map({literal(nearest.keys())}, {literal(nearest.values())})"
        met = ", ".join(f"CAST(coalesce({meanings}[{alias}], {alias}) AS FLOAT) AS {alias}" for alias in halves)
        source.query, source.view = Sql(f"SELECT * REPLACE ({met}) FROM ({source.query})"), None


def in_own_zone(source: Source, alias: str, value: object) -> object:
    """A date or time without a zone, as one in the column's. DuckDB would take it for one in the connection's."""
    kind = source.dtypes.get(alias)
    if isinstance(value, Iterable) and not isinstance(value, str | Mapping):
        return [in_own_zone(source, alias, each) for each in value]
    if not (isinstance(kind, pl.Datetime) and kind.time_zone and isinstance(value, str | date)):
        return value
    try:
        clock = datetime.fromisoformat(str(value).strip())
    except ValueError:
        return value
    if clock.tzinfo:
        return clock
    moment = pl.Series([clock]).dt.replace_time_zone(kind.time_zone, ambiguous="null", non_existent="null")
    if moment.has_nulls():
        raise SqlrocError(f"clocks in {kind.time_zone} skip or repeat {clock}. Give the time with its offset.")
    return moment.item()


def lend(con: Connection, frame: pl.DataFrame, cleanup: ExitStack) -> str:
    """The name of a view of the frame, until `cleanup` closes."""
    name = f"sqlroc_{uuid.uuid4().hex}"
    con.register(name, frame.to_arrow())
    cleanup.callback(con.unregister, name)
    return name


def _scratch(cleanup: ExitStack) -> Path:
    return Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="sqlroc-")))
