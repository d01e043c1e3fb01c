"""The files that a name, folder or pattern stands for, their kind, and the columns that their folders give."""

import glob
import re
from pathlib import Path
from urllib.parse import unquote

from sqlroc.errors import SqlrocError

KINDS = {
    "Parquet": {".parquet", ".pq"},
    "DuckDB": {".duckdb", ".ddb", ".db"},
    "JSON": {".json", ".jsonl", ".ndjson"},
    "spreadsheet": {".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"},
}
THROUGH_PANDAS = "Read it with pandas.{}(path), and pass that frame or save it with .to_parquet()."
FOREIGN = {
    (".dta",): ("Stata", THROUGH_PANDAS.format("read_stata")),
    (".sas7bdat", ".xpt"): ("SAS", THROUGH_PANDAS.format("read_sas")),
    (".sav", ".zsav"): ("SPSS", THROUGH_PANDAS.format("read_spss")),
    (".rds", ".rda", ".rdata"): ("R", "In R, save the data frame with arrow::write_parquet()."),
    (".arff",): ("Weka", "In Weka, save it as CSV."),
    (".feather", ".arrow"): ("Arrow", THROUGH_PANDAS.format("read_feather")),
    (".pkl", ".pickle"): ("Python", THROUGH_PANDAS.format("read_pickle")),
    (".npy", ".npz"): ("NumPy", "Read it with numpy.load(path), and pass its arrays as a dict."),
    (".zip",): ("ZIP", "Unpack it first."),
}
BOOKKEEPING = r"\..*|~\$.*|_[^.=]*"  # .part-0.crc, Excel's lock files, _SUCCESS and _temporary
NO_VALUE = {"", "NULL", "__HIVE_DEFAULT_PARTITION__"}


def suffix(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz").removesuffix(".zst")).suffix


def expand(path: Path) -> list[Path]:
    if path.is_file():
        return [path]
    # A folder that exists is meant as it is spelled, brackets and all.
    folder = next(each for each in (path, *path.parents) if each.is_dir())
    if folder == path and any((path / log).is_dir() for log in ("_delta_log", ".hoodie")):
        raise SqlrocError(f"{path} is a Delta or Hudi table, whose files hold deleted rows too. Export it as Parquet.")
    pattern = path.relative_to(folder)
    matches = [folder / each for each in glob.glob(str(pattern), root_dir=folder, recursive=True)]  # noqa: PTH207
    files = {
        file
        for match in matches
        for file in (match.rglob("*") if match.is_dir() else [match])
        if file.is_file() and file.stat().st_size
        if not any(re.fullmatch(BOOKKEEPING, part) for part in set(file.relative_to(folder).parts) - {*pattern.parts})
    }
    if not files:
        raise SqlrocError(f"{path} holds no file with data." if folder == path else f"no file matches {str(path)!r}.")
    return sorted(files)


def kind(files: list[Path]) -> str:
    found = {}
    for file in files:
        for endings, (program, advice) in FOREIGN.items():
            if suffix(file) in endings:
                raise SqlrocError(f"{file} is in {program}'s own format, which is not supported. {advice}")
        found[next((name for name, endings in KINDS.items() if suffix(file) in endings), "text")] = file
    if len(found) > 1 or ("DuckDB" in found and len(files) > 1):
        raise SqlrocError(
            f"these files are not parts of one table: {', '.join(f'{file} ({name})' for name, file in found.items())}. "
            "Name one file, or give a pattern for one kind, such as '*.csv'."
        )
    return next(iter(found))


def folder_columns(file: Path) -> dict[str, str | None]:
    pairs = re.findall(r"([^/=]+)=([^/=]*)/", file.as_posix())
    return {unquote(name): None if text in NO_VALUE else unquote(text) for name, text in pairs}
