"""Parquet files as SQL. DuckDB alone would let folders overwrite columns, round mixed types and take `S` for `s`."""

import glob
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

from sqlroc.catalog.quoting import Sql, literal
from sqlroc.connections.sessions import Connection
from sqlroc.data import frames
from sqlroc.data.files import cells, paths
from sqlroc.data.files.columns import Columns, differing
from sqlroc.errors import SqlrocError

INTEGER = r"[A-Z]*INT(EGER)?"
NUMBER = rf"{INTEGER}|FLOAT|DOUBLE|DECIMAL\(.*\)"
TIME = r"DATE|TIMESTAMP(_\w+)?"
UTC = ("UTC", "Etc/UTC", "+00:00")


@dataclass
class Column:
    sql: str
    kind: str
    file: str


def read(*files: str | Path) -> Sql:
    """Exactly these files, and only their own columns."""
    return Sql(f"read_parquet({literal([glob.escape(str(file)) for file in files])}, hive_partitioning = false)")


class Dataset:
    """Files as one table."""

    def __init__(self, con: Connection, files: Sequence[Path]) -> None:
        self.con = con
        self.files = [str(file) for file in files]
        self.by_schema: dict[tuple[tuple[str, pa.DataType], ...], list[str]] = {}
        for file in self.files:
            try:
                schema = tuple((field.name, field.type) for field in pq.read_schema(file))
            except pa.ArrowException as error:
                raise SqlrocError(f"cannot read {file} as Parquet: {error}") from error
            self.by_schema.setdefault(schema, []).append(file)
        headers = [[name for name, _ in schema] for schema in self.by_schema]
        self.columns = Columns(headers, map(paths.folder_columns, files))
        self.names = self.columns.names

    def lost_type(self, name: str) -> pl.DataType | None:
        """The column's type, where DuckDB has none like it: a half float, or a time in one zone."""
        kinds = self._kinds(name)
        if pa.float16() in kinds:
            return pl.Float16()
        zone, *others = {_zone(kind) for kind in kinds} or {None}
        return pl.Datetime("us", frames.zone_name(zone)) if zone and not others else None

    def _kinds(self, name: str) -> set[pa.DataType]:
        return {
            schema[at][1] for schema in self.by_schema for at in self.columns.places(name, [each for each, _ in schema])
        }

    def query(self, chosen: Mapping[str, str], roles: Mapping[str, str]) -> Sql:
        """`chosen` gives the column for each alias. Those without a role are only passed along."""
        tables, found = [], []
        local = {
            alias
            for alias, name in chosen.items()
            if roles.get(alias) == "clock" and any(_zone(kind) not in (None, *UTC) for kind in self._kinds(name))
        }
        for schema, files in self.by_schema.items():
            tables.append(f"{read(*files)} AS sqlroc_file({', '.join(f'c{at}' for at in range(len(schema)))})")
            kinds = self.con.sql(f"FROM {tables[-1]}").types
            header = [name for name, _ in schema]
            columns: dict[str, Column | None] = {}
            for alias, name in chosen.items():
                if places := self.columns.places(name, header):
                    at, *others = places
                    if others:
                        self._require_equal(name, places, tables[-1])
                    columns[alias] = None if schema[at][1] == pa.null() else Column(f"c{at}", str(kinds[at]), files[0])
                    if alias in local and (zone := _zone(schema[at][1])):
                        columns[alias] = Column(_clock(f"c{at}", zone), "TIMESTAMP", files[0])
                else:
                    columns[alias] = self._from_folders(name, files)
            found.append(columns)
        selections = [
            [f"{sql} AS {alias}" for sql in _of_one_type(name, roles.get(alias), [each[alias] for each in found])]
            for alias, name in chosen.items()
        ]
        parts = zip(zip(*selections, strict=True), tables, strict=True)
        return Sql(" UNION ALL ".join(f"SELECT {', '.join(selection)} FROM {table}" for selection, table in parts))

    def _require_equal(self, name: str, places: list[int], table: str) -> None:
        differs = " OR ".join(f"c{places[0]}::VARCHAR IS DISTINCT FROM c{at}::VARCHAR" for at in places[1:])
        if self.con.execute(f"SELECT 1 FROM {table} WHERE {differs} LIMIT 1").fetchall():
            raise SqlrocError(differing(name, places))

    def _from_folders(self, name: str, files: Collection[str]) -> Column | None:
        texts = [self.columns.from_folders(name, Path(file)) for file in self.files]
        column = pl.Series("value", texts, pl.String)
        if column.is_null().all():
            return None
        values = cells.typed(column.to_frame().lazy()).collect()
        kind = str(self.con.from_arrow(values.to_arrow()).types[0])
        by_file = dict(zip(self.files, values["value"].cast(pl.String), strict=True))
        listed = f"CAST({literal([by_file[file] for file in files])} AS {kind}[])"
        return Column(f"{listed}[CAST(file_index AS BIGINT) + 1]", kind, f"the folders of {next(iter(files))}")


def _zone(kind: pa.DataType) -> str | None:
    return kind.tz if pa.types.is_timestamp(kind) else None


def _clock(instant: str, zone: str) -> str:
    """SQL for the local time in a zone, which is a name or an offset."""
    if zone.startswith(("+", "-")):
        return f"timezone('UTC', {instant}) {zone[0]} CAST({literal(zone[1:] + ':00')} AS INTERVAL)"
    return f"timezone({literal(zone)}, {instant})"


def _of_one_type(name: str, role: str | None, columns: list[Column | None]) -> list[str]:
    """SQL for each file's column, such that stacking them changes no value."""
    kinds = {column.kind: column.file for column in columns if column}

    def all_are(pattern: str) -> bool:
        return all(re.fullmatch(pattern, kind) for kind in kinds)

    if len(kinds) < 2 or all_are(INTEGER) or all_are(TIME) or (role == "label" and all_are(f"BOOLEAN|{INTEGER}")):
        return [column.sql if column else "NULL" for column in columns]
    where = " and ".join(f"{kind} in {file}" for kind, file in kinds.items())
    message = f"column {name!r} is {where}, which cannot be combined exactly. Save it with one type in every file."
    # A FLOAT 0.7 is below a DOUBLE 0.7, and only the files' author knows whether they should tie.
    if all_are(NUMBER) and not (role == "number" and "FLOAT" in kinds):
        form = "CASE WHEN sqlroc_loses_digits({0}) THEN sqlroc_fail({1}) ELSE sqlroc_double({0}) END"
    elif role is None:
        form = "CAST({0} AS VARCHAR)"
    else:
        raise SqlrocError(message)
    return [form.format(column.sql, literal(message)) if column else "NULL" for column in columns]
