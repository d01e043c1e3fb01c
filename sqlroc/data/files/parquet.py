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
from sqlroc.data.files import cells, paths
from sqlroc.data.files.columns import Columns, differing
from sqlroc.database.storage import Connection
from sqlroc.errors import SqlrocError

INTEGER = r"[A-Z]*INT(EGER)?"
NUMBER = rf"{INTEGER}|FLOAT|DOUBLE|DECIMAL\(.*\)"
TIME = r"DATE|TIMESTAMP(_\w+)?"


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
        self.halves = {name for schema in self.by_schema for name, kind in schema if kind == pa.float16()}
        headers = [[name for name, _ in schema] for schema in self.by_schema]
        self.columns = Columns(headers, map(paths.folder_columns, files))
        self.names = self.columns.names

    def query(self, chosen: Mapping[str, str], roles: Mapping[str, str]) -> Sql:
        """`chosen` gives the column for each alias. Those without a role are only passed along."""
        tables, found = [], []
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
