"""JSON Lines, and the ways in which one JSON document holds a table."""

import glob
import json
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import polars as pl

from sqlroc.data.files import tables
from sqlroc.data.files.tables import TextTable, Unreadable

AS_RECORDS = "Save it as a list of objects, as pandas' to_json(orient='records') does."


def read(path: Path, wanted: Sequence[str]) -> TextTable | None:
    with path.open(encoding="utf-8-sig") as file:
        lines = filter(str.strip, file)
        first, second = next(lines, "").strip(), next(lines, "")
    if not first:
        return None
    if not (first.startswith("{") and first.endswith("}") and second.lstrip().startswith("{")):
        return _from_document(_parse(path.read_text("utf-8-sig")), wanted)
    only = glob.escape(str(path))
    with suppress(pl.exceptions.ComputeError):  # Polars streams, but refuses the NaN that Python writes.
        names = pl.scan_ndjson(only, infer_schema_length=None).collect_schema().names()
        return TextTable(names, pl.scan_ndjson(only, schema=dict.fromkeys(names, pl.String)), may_have_totals=False)
    with path.open(encoding="utf-8-sig") as file:
        return _from_records([_parse(line.rstrip(), at) for at, line in enumerate(file) if line.strip()])


def _parse(text: str, lines_above: int = 0) -> Any:
    """Numbers stay text, so that no digit is lost."""
    try:
        return json.loads(text, parse_float=str, parse_int=str, parse_constant=str, object_pairs_hook=_object)
    except json.JSONDecodeError as error:
        raise Unreadable(f"line {lines_above + error.lineno} is not valid JSON: {error.msg}.") from error


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found = dict(pairs)
    if len(found) < len(pairs) and (keys := [key for key, value in pairs if found[key] != value]):
        raise Unreadable(f"an object has the key {keys[0]!r} twice, with different values. Rename one.")
    return found


def _from_document(document: Any, wanted: Sequence[str]) -> TextTable | None:
    match document:
        case [] | {"data": []}:
            return None
        case {"columns": [*header], "data": [[*_], *_] as rows}:
            if not _all_are(rows, list) or any(len(row) != len(header) for row in rows):
                raise Unreadable("a row of 'data' does not have one cell for each of the 'columns'.")
            return _from_columns(map(_text, header), zip(*rows, strict=True))
        case [[*_], *_]:
            raise Unreadable(f"its rows are lists, with no header that names the columns. {AS_RECORDS}")
        case [*records]:
            return _from_records(records)
        case {"data": [{}, *_] as records} if not tables.fit(document, wanted)[0]:
            return _from_records(records)
        case {} if _all_are(document.values(), dict):
            return _from_nested(document, wanted)
        case {}:
            lists = {name: value for name, value in document.items() if isinstance(value, list)}
            if not lists or tables.fit(lists, wanted)[0] < tables.fit(document, wanted)[0]:
                return _from_records([document])
            if len({len(column) for column in lists.values()}) > 1:
                lengths = ", ".join(f"{name!r} has {len(column)}" for name, column in lists.items())
                raise Unreadable(f"its lists differ in length ({lengths}). Write null for a missing value.")
            return _from_columns(lists, lists.values())
    raise Unreadable(f"it holds no table. {AS_RECORDS}")


def _from_nested(document: dict[str, dict[str, Any]], wanted: Sequence[str]) -> TextTable | None:
    """Columns of rows, or rows of columns: the wanted names tell which."""
    inner = dict.fromkeys(key for each in document.values() for key in each)
    if not inner:
        return None
    outside, inside = tables.fit(document, wanted)[0], tables.fit(inner, wanted)[0]
    if outside == inside > 0:
        raise Unreadable(f"both its rows and its columns have the wanted names. {AS_RECORDS}")
    if (inside, -len(inner)) > (outside, -len(document)):
        return _from_records(list(document.values()))
    return _from_columns(document, ([column.get(row) for row in inner] for column in document.values()))


def _from_records(records: list[Any]) -> TextTable:
    if not _all_are(records, dict):
        raise Unreadable(f"not all of its rows are objects that name their columns. {AS_RECORDS}")
    names = dict.fromkeys(name for record in records for name in record)
    return _from_columns(names, ([record.get(name) for record in records] for name in names))


def _from_columns(header: Iterable[str], columns: Iterable[Iterable[Any]]) -> TextTable:
    return tables.from_columns(header, ([_text(cell) for cell in column] for column in columns), totals=False)


def _all_are(values: Iterable[Any], kind: type) -> bool:
    return all(isinstance(value, kind) for value in values)


def _text(cell: Any) -> str:
    if isinstance(cell, list):
        return f"[{', '.join(map(_text, cell))}]"
    return cell if isinstance(cell, str) else "" if cell is None else json.dumps(cell)
