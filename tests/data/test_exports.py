"""What other programs write gives the clean file's result, or a message that names the cause."""

import gzip
import json

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter
from typer.testing import CliRunner

import sqlroc
from sqlroc.cli import app
from sqlroc.data import files
from sqlroc.data.files import decoding

Y, S = [1, 0, 1, 0], [0.9136340002842525, 0.25, 0.5, 0.75]
ROWS = list(zip(Y, S, strict=True))
CLEAN = (0.75, 0.5, 2, 2, 0)


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def lines(header, form):
    return header + "\n" + "".join(form.format(i=i + 1, y=y, s=s) + "\n" for i, (y, s) in enumerate(ROWS))


def auc(path, **arguments):
    return sqlroc.auc(path, "y", "s", **arguments).row(0)


def evaluate(path, *options):
    arguments = ["evaluate", str(path), "--label", "y", "--score", "s", "--format", "json", *options]
    return json.loads(CliRunner().invoke(app, arguments, catch_exceptions=False).stdout)["auc"]


@pytest.mark.parametrize(
    ("encoding", "cities"),
    [
        ("cp1252", ["São Paulo", "Zürich"]),
        ("cp1250", ["Kraków", "Łódź"]),
        ("cp1251", ["Казань", "Москва"]),
        ("cp932", ["大阪", "東京"]),
        ("utf-16", ["Zürich", "東京"]),
        ("utf-8-sig", ["Zürich", "東京"]),
        ("utf-8", ["+AGE- ~{ab~}", "\x1b[0m\x1b$B"]),
        ("utf-8", ["<meta charset='latin1'>", "é"]),
    ],
)
@pytest.mark.parametrize(("end", "pack"), [("\r\n", bytes), ("\r", bytes), ("\r", gzip.compress)])
def test_encodings_and_line_ends(tmp_path, encoding, cities, end, pack):
    text = end.join(["y\ts\tcity", *(f"{y}\t{s}\t{city}" for city in cities for y, s in ROWS)])
    found = sqlroc.auc(write(tmp_path / "a.txt", pack(text.encode(encoding))), "y", "s", group_by="city")
    assert sorted(found.rows()) == sorted((city, *CLEAN) for city in cities)


def test_accented_headers_and_labels(tmp_path):
    path = write(tmp_path / "a.csv", "résultat;Größe\r\nbénin;0,25\r\nmalin;0,5\r\n".encode("cp1252"))
    assert sqlroc.auc(path, "résultat", "Größe", positive="bénin")["auc"].item() == 0


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8"])
@pytest.mark.parametrize("at", [3 * decoding.BLOCK - 1, 3 * decoding.BLOCK + 500])
def test_a_late_accent(tmp_path, encoding, at):
    start = "y,s,city\n" + "0,0.5,Bern\n" * 30_000
    path = write(tmp_path / "a.csv", (start.ljust(at - 7, "\n") + "1,0.9,São Paulo\n").encode(encoding))
    assert sqlroc.auc(path, "y", "s", group_by="city")["city"].to_list() == ["Bern", "São Paulo"]
    assert (decoding.as_utf8(path, None, tmp_path) == path) == (encoding == "utf-8")


def test_a_stated_encoding(tmp_path):
    path = write(tmp_path / "a.csv", lines("y,s,city", "{y},{s},Zürich").encode("cp850"))
    assert evaluate(path, "--encoding", "cp850", "--group-by", "city")[0]["city"] == "Zürich"
    for name, message in [("utf-8", "not UTF-8"), ("ascii", "not ascii"), ("ansi?", "must name"), ("hex", "must name")]:
        with pytest.raises(sqlroc.SqlrocError, match=message):
            evaluate(path, "--encoding", name)


def test_a_wrong_guess_joins_no_cells(tmp_path, monkeypatch):
    monkeypatch.setattr(decoding, "_detected", lambda path: "cp932")
    with pytest.raises(sqlroc.SqlrocError, match="--encoding"):
        auc(write(tmp_path / "a.csv", "y|note|s|n\n1|café|0.9|7\n0|x|0.1|8\n".encode("cp1252")))


def write_sheet(frame, path):
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        for index, row in enumerate([frame.columns, *frame.rows()]):
            sheet.write_row(index, 0, row)


WRITERS = {
    "csv": pl.DataFrame.write_csv,
    "csv.gz": lambda frame, path: path.write_bytes(gzip.compress(frame.write_csv().encode())),
    "json": pl.DataFrame.write_ndjson,
    "xlsx": write_sheet,
    "snappy.parquet": pl.DataFrame.write_parquet,
}


@pytest.mark.parametrize("ending", WRITERS)
def test_folders_and_patterns(tmp_path, ending):
    folder = tmp_path / "out[1].csv"
    parts = {
        "month=9/part-0": pl.DataFrame({"y": [1, 0], "s": [1, 0]}),
        "month=9/part-1": pl.DataFrame({"S": [0.5, 0.75], "note": "a", "y": [1, 0]}),
        "month=9/part-2": pl.DataFrame(schema={"y": pl.Int64, "s": pl.Float64}),
        "month=10/part-0": pl.DataFrame({"y": [1]}),
        "_temporary/part-0": pl.DataFrame({"y": [0], "s": [9]}),
    }
    for name, frame in parts.items():
        WRITERS[ending](frame, write(folder / f"{name}.{ending}", ""))
    for name, content in {"_SUCCESS": "{}", "month=9/.part-0.crc": b"crc\0", f"month=9/part-3.{ending}": ""}.items():
        write(folder / name, content)
    for data in (folder, folder / "month=*", folder / "**" / f"*.{ending}"):
        assert sqlroc.auc(data, "y", "s", group_by="month").rows() == [(9, *CLEAN), (10, None, None, 0, 0, 1)]
    assert evaluate(folder)[0]["auc"] == 0.75


def test_labels_in_folders(tmp_path):
    write(tmp_path / "y=1/a.csv", "s\n0.9\n0.5\n")
    write(tmp_path / "y=0/a.csv", "s\n0.25\n0.75\n")
    write(tmp_path / "y=__HIVE_DEFAULT_PARTITION__/a.csv", "s\n0.1\n0.2\n")
    assert auc(tmp_path) == (*CLEAN[:4], 2)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("b.csv", "1,0.5\n0,0.2\n", r"b\.csv: it has no header"),
        ("notes.txt", "Read me\n", r"notes\.txt: it has no header"),
        ("b.json", "[]", "not parts of one table"),
        ("_delta_log/0.json", "{}", "deleted rows"),
    ],
)
def test_unclear_folders(tmp_path, name, content, message):
    write(tmp_path / "a.csv", lines("y,s", "{y},{s}"))
    write(tmp_path / name, content)
    with pytest.raises(sqlroc.SqlrocError, match=message):
        auc(tmp_path)


@pytest.mark.parametrize("indent", [0, 2])
@pytest.mark.parametrize("orient", ["columns", "records", "split", "index", "table"])
def test_pandas_json(tmp_path, orient, indent):
    pd.DataFrame({"y": [*Y, 1], "s": [*S, None]}).to_json(tmp_path / "a.json", orient=orient, indent=indent)
    assert auc(tmp_path / "a.json") == (*CLEAN[:4], 1)


@pytest.mark.parametrize(
    "content",
    [
        json.dumps({"model": "a", "y": [*Y, 1], "s": [*S, np.nan]}, indent=1),
        "".join(json.dumps({"y": bool(y), "s": s}) + "\n" for y, s in [*ROWS, (1, np.nan)]),
    ],
)
def test_pythons_json_keeps_every_digit(tmp_path, content):
    path = write(tmp_path / "a.json", content)
    assert auc(path) == (*CLEAN[:4], 1)
    assert files.scan([path], ["s"], tmp_path, numbers=["s"]).collect()["s"].to_list() == [*S, None]


TEXTS = {
    "spaces": lines("y s", "{y} {s}"),
    "spaces with empty cells": lines("y note s", "{y}  {s}"),
    "aligned": lines("The y and s of a model\n\n  id   y   s\n  --- --- ---", "{i:4} {y:3} {s:20}  "),
    "a title with the names": lines("The y and s of a model\ny,s", "{y},{s}"),
    "pandas to_string": pd.DataFrame({"y": Y, "s": S}).to_string(),
    "R": lines('"city" "y" "s"', '"{i}" "São \\" Paulo" {y} {s}'),
    "R with tabs": lines("y\ts", "case{i}\t{y}\t{s}"),
    "R with commas": lines('"y","s"', '"{i}",{y},{s}'),
    "R with decimal commas": lines('"y" "s"', '"{i}" {y} {s}').replace(".", ","),
    "savetxt": lines("# y s", "{y:.18e} {s:.18e}"),
    "savetxt with an id": lines("# id y s", "{y} {y} {s}"),
    "savetxt with commas": lines("# y,s", "{y},{s}"),
    "savetxt with a footer": lines("# y s", "{y} {s}") + "# end of run 3\n",
    "savetxt with commas and a footer": lines("# y,s", "{y},{s}") + "# done\n",
    "a column named #": lines("# y s", "{i} {y} {s}"),
    "Orange": lines("y\ts\n0 1\tcontinuous\nclass\t", "{y}\t{s}"),
    "Orange in short": lines("y\ts\nd\tc\n\t", "{y}\t{s}"),
    "a column twice": lines("s,y,s,y", "{s},{y}, {s},{y}"),
}


@pytest.mark.parametrize("name", TEXTS)
def test_layouts(tmp_path, name):
    assert auc(write(tmp_path / "a.tab", TEXTS[name])) == CLEAN


def test_a_column_twice_in_parquet(tmp_path):
    pq.write_table(pa.table([Y, S, S], ["y", "s", "s"]), tmp_path / "same.parquet")
    pq.write_table(pa.table([Y, S, S[::-1]], ["y", "s", "s"]), tmp_path / "other.parquet")
    assert auc(tmp_path / "same.parquet") == CLEAN
    with pytest.raises(sqlroc.SqlrocError, match="values differ"):
        auc(tmp_path / "other.parquet")


def test_whole_rows_keep_repeated_columns(tmp_path):
    path = write(tmp_path / "a.csv", "n,y,s,n\na,1,0.1,b\n")
    assert sqlroc.misclassified(path, "y", "s", threshold=0.5).select("n", "n_4").rows() == [("a", "b")]


@pytest.mark.parametrize("mark", [".", ".A", "._", " ", "#NULL!", "?", "None", "nan", "NaN", "NaT", "<NA>"])
def test_missing_marks(tmp_path, mark):
    text = lines("y,s", "{y},{s}") + f"1,{mark}\n{mark},0.5\n"
    assert auc(write(tmp_path / "a.csv", text)) == (*CLEAN[:4], 2)
    if mark != "None":
        text = text.replace("1,", "ill,").replace("0,", "well,")
        assert auc(write(tmp_path / "a.csv", text), positive="ill") == (*CLEAN[:4], 2)


@pytest.mark.parametrize("classes", [["Mild", "None"], ["Mild", "None", "Severe"], ["1", "2", "None"], [".c", ".py"]])
def test_marks_that_are_classes(tmp_path, classes):
    path = write(tmp_path / "a.csv", "\n".join(["y", *classes]))
    assert files.scan([path], ["y"], tmp_path, labels=["y"]).collect()["y"].to_list() == classes


def test_none_as_a_label(tmp_path):
    text = lines("y,s", "{y},{s}")
    assert auc(write(tmp_path / "a.csv", text.replace("1,", "Mild,").replace("0,", "None,")), positive="Mild") == CLEAN
    path = write(tmp_path / "b.csv", text + "None,0.1\n")
    assert evaluate(path, "--positive", "1", "--negative", "0", "--negative", "None")[0]["n_neg"] == 3
    path = write(tmp_path / "c.csv", "y,s\nMild,0.5\nSevere,0.9\nNone,0.1\n")
    with pytest.raises(sqlroc.SqlrocError, match="'None' could be a class or a missing value"):
        evaluate(path, "--positive", "Severe")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "1,0.9\n0,0.2\n", "no header"),
        ("a.txt", "yes 0.9\nno 0.2\n", "no header"),
        ("a.csv", "id,y,s\n1,1,0,5\n2,0,0,25\n", "more cells"),
        ("a.csv", '"id","y","s"\n"a",1,0,5\n"b",0,0,25\n', "more cells"),
        ("a.txt", "y s city\n1 0.9 São Paulo\n1 0.2 San José\n", "more cells"),
        ("a.txt", "y    s  n\n1  0.9  3\n0       4\n", "fewer cells"),
        ("a.tsv", "y\tmodel s\tcity\n1\t0.9\tSan José\n", "no column 's'"),
        ("a.csv", "y,s\n1,*0.9\n", "star is the cause"),
        ("a.csv", "y,s\n1,[0.9]\n", "brackets are the cause"),
        ("a.csv", "y,s\n1,[0.1 0.9]\n", "several numbers"),
        ("a.json", "[[1,0.9],[0,0.2]]", "no header"),
        ("a.json", '{"y":[1,0],"s":[0.9]}', "differ in length"),
        ("a.json", '{"y":[1],"s":[0.9],"s":[0.1]}', "'s' twice"),
        ("a.json", '{"y":[1],"s":[9007199254740993]}', "9007199254740993"),
        ("a.jsonl", '{"y":1,"s":1}\n{"y":1,"s":1}\n{"y":1,', "line 3 is not valid JSON"),
        ("a.dta", "x", "Stata.*read_stata"),
        ("a.sas7bdat", "x", "SAS.*read_sas"),
        ("a.sav", "x", "SPSS.*read_spss"),
        ("a.RData", "x", "R's.*write_parquet"),
        ("a.bin", bytes(range(256)), "binary"),
        ("a.csv.gz", gzip.compress(b"y,s\n1,0.5\n")[:-12], r"cannot read .*a\.csv\.gz"),
    ],
)
def test_refusals_name_the_cause(tmp_path, name, content, message):
    with pytest.raises(sqlroc.SqlrocError, match=message):
        auc(write(tmp_path / name, content))


def test_a_row_of_data_is_not_taken_for_a_header_of_numbers(tmp_path):
    assert sqlroc.auc(write(tmp_path / "a.csv", lines("0,1", "{y},{s}")), "0", "1").row(0) == CLEAN
    with pytest.raises(sqlroc.SqlrocError, match="no header"):
        sqlroc.auc(write(tmp_path / "a.csv", "1,3\n0,1\n1,2\n"), "0", "1")
