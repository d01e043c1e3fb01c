"""Files as people save them give the clean file's result, or a message that names the cause."""

import gzip
import json
import re
import subprocess
import sys
import warnings

import polars as pl
import pytest
import xlsxwriter

import sqlroc
from sqlroc.data import files

HEADER = ["case", "true label", "score", "region"]
ROWS = [
    [1, "yes", 0.9136340002842525, "NA"],
    [2, "no", 0.25, "NA"],
    [3, "yes", 1e-15, "EU"],
    [4, "no", 0, "EU"],
    [5, "no", None, "EU"],
]
WANTED = [("EU", 1e-15, 1, 1), ("NA", 0.9136340002842525, 1, 0)]


def text(separator=",", rows=ROWS):
    return "".join(separator.join("" if cell is None else str(cell) for cell in row) + "\n" for row in [HEADER, *rows])


def result(path):
    return (
        sqlroc.youden_cutoff(path, "true label", "score", group_by="region")
        .select("region", "threshold", "tp", "n_missing")
        .rows()
    )


VARIANTS = {
    "clean": text(),
    "tabs": text("\t"),
    "pipes": text("|"),
    "decimal commas": text(";").replace(".", ","),
    "BOM and CRLF": "\ufeff" + text().replace("\n", "\r\n"),
    "title": 'Scores, final\n"made by\nthe team"\n\n' + text(),
    "padded title": "Scores;;;\n;;;\n" + text(";"),
    "separator line": "sep=;\n" + text(";"),
    "empty rows": text().replace("\n", "\n\n,,,\n \n"),
    "case and spaces": text(" , ").replace("true label", "True  Label").replace("score", "SCORE").replace("yes", "Yes"),
    "NA": text().replace("no,,", "no,NA,"),
    "NA label": text().replace("no,,", "#N/A,0.5,"),
    "trailing separators": text().replace("\n", ",\n").replace(",\n", "\n", 1),
    "quoted": "".join(",".join(f'"{cell}"' for cell in line.split(",")) + "\n" for line in text().splitlines()),
    "notes of several lines": text().replace("1,yes", '"seen by a, b, c, d\nand by e",yes'),
    "numeric labels": text().replace("yes", "1.0").replace("no,", "0.0,"),
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_text_files(tmp_path, variant):
    (tmp_path / "rows.csv").write_text(VARIANTS[variant], newline="")
    assert result(tmp_path / "rows.csv") == WANTED


def test_json_lines_and_gzip(tmp_path):
    (tmp_path / "rows.jsonl").write_text(
        "".join(json.dumps(dict(zip(HEADER, row, strict=True))) + "\n\n" for row in ROWS)
    )
    (tmp_path / "rows.CSV.gz").write_bytes(gzip.compress(text().encode()))
    assert result(tmp_path / "rows.jsonl") == result(tmp_path / "rows.CSV.gz") == WANTED


def write_book(path, sheets):
    with xlsxwriter.Workbook(path) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for index, row in enumerate(rows):
                sheet.write_row(index, 1, row)
    return path


def test_spreadsheets(tmp_path):
    table = [["Scores"], [], HEADER, *ROWS[:2], [], *ROWS[2:]]
    assert result(write_book(tmp_path / "a.xlsx", {"notes": [["read me"]], "data": table})) == WANTED
    with pytest.raises(sqlroc.SqlrocError, match=r"several sheets.*'jan', .*--table"):
        result(write_book(tmp_path / "b.xlsx", {"jan": table, "may": table}))


@pytest.mark.parametrize("name", ["late.csv", "late.jsonl"])
def test_decimals_after_many_whole_numbers(tmp_path, name):
    pairs = [(0, 0)] * 60_000 + [(1, 0.4)]
    lines = (
        ["y,s", *(f"{y},{s}" for y, s in pairs)]
        if name.endswith("csv")
        else [json.dumps({"y": y, "s": s}) for y, s in pairs]
    )
    (tmp_path / name).write_text("\n".join(lines))
    assert sqlroc.youden_cutoff(tmp_path / name, "y", "s")["threshold"].item() == 0.4


@pytest.mark.parametrize(
    ("cells", "groups"),
    [
        (["10", "9"], [9, 10]),
        (["1.1", "1.10"], ["1.1", "1.10"]),
        (["007", "7"], ["007", "7"]),
        (["1", "NA"], [1, None]),
    ],
)
def test_groups_are_typed_only_where_nothing_merges(tmp_path, cells, groups):
    pl.DataFrame({"y": 1, "s": 0.5, "g": cells}).write_csv(tmp_path / "rows.csv")
    assert sqlroc.auc(tmp_path / "rows.csv", "y", "s", group_by="g")["g"].to_list() == groups


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("y,s\n1,85%\n", "'85%', which is not a plain number"),
        ("y;s\n1;0,5\n0;0.25\n", "mixes decimal points and commas"),
        ('y,s\n1,"1,234"\n0,7\n', "'1,234', which could be decimals or thousands"),
        ("y;s\n1;1.234\n0;7\n", "could be decimals or thousands"),
        ("y,s\n1,0,5\n0,0,25\n", "more cells than the header"),
        ("y,s\n1,0.5,,7\n", "more cells than the header"),
        ('y,s,note\n1,0.9,"big\n0,0.8,x\n1,0.5,screen 5"\n0,0.1,x\n', "stray quote"),
        ('note\ty\ts\na\t1\t0.9\n"\t0\t0.8\n"\t1\t0.7\n', "stray quote"),
        ('y,s,note\n1,0.9,5" nail\n0,0.8,x\n', "stray quote"),
        ("y,s\n1,9007199254740993\n", "9007199254740993"),
        ("y,s\n1,123456789012345678901\n", "123456789012345678901"),
        ("y,s,s\n1,2,3\n", "2 columns are named 's'"),
        ("Title\ny,p\n1,2\n", "no column 's'. The columns are: 'y', 'p'"),
        ("", "empty"),
    ],
)
def test_unclear_files_are_refused(tmp_path, content, message):
    (tmp_path / "rows.csv").write_text(content, encoding="latin-1")
    with pytest.raises(sqlroc.SqlrocError, match=message):
        sqlroc.auc(tmp_path / "rows.csv", "y", "s")


def written(tmp_path, content):
    (tmp_path / "rows.csv").write_text(content.replace(" / ", "\n") + "\n")
    return tmp_path / "rows.csv"


def test_labels_that_are_codes_stay_apart(tmp_path):
    path = written(tmp_path, "y,s / 1.1,0.9 / 1.10,0.15 / 2.0,0.2 / 1.1,0.4 / 1.10,0.1")
    assert sqlroc.auc(path, "y", "s", positive="1.1", negative=["2", "1.10"]).row(0) == (1, 1, 2, 3, 0)
    path = written(tmp_path, "y,s / 1.10,0.9 / 1.2,0.1")
    assert sqlroc.auc(path, "y", "s", positive="1.10")["auc"].item() == 1
    path = written(tmp_path, "y,s / 1.0,0.9 / 1,0.8 / 0.00,0.1")
    assert sqlroc.auc(path, "y", "s", positive="1").row(0) == sqlroc.auc(path, "y", "s").row(0) == (1, 1, 2, 1, 0)


def test_label_columns_are_typed_together(tmp_path):
    def labels(content):
        return files.scan([written(tmp_path, content)], ["a", "p"], tmp_path, labels=["a", "p"]).collect().rows()

    assert labels("a,p / 1.10,1.1 / 2.0,2") == [("1.10", "1.1"), ("2", "2")]
    assert labels("a,p / 1,0.50 / 0,0.25") == [(1, 0.5), (0, 0.25)]


CASES = "id,city,y,s / 1,A,1,0.9 / 2,A,0,0.2 / 3,A,0,0.4 / 4,A,0,0.6"
NAMED = "id,city,y,s / a,A,1,0.9 / b,A,0,0.2 / c,A,0,0.4 / d,A,0,0.6"
MORE = "5,B,0,0.3 / 6,B,1,0.8 / 7,B,0,0.1"


@pytest.mark.parametrize(
    ("content", "counts", "named"),
    [
        (f"{CASES} / Total,,,2.1", [4], ["Total, , , 2.1"]),
        (f"{CASES} / Total,,1,7.5 / ,,,", [4], ["Total, , 1, 7.5"]),
        (f"{CASES} / ,, Total ,2.1", [4], ["Total, 2.1"]),
        (f"{NAMED} / Sum:,A,1,2.1 / Mean,A,0.25,0.53", [4], ["Sum:, A, 1, 2.1", "Mean, A, 0.25, 0.53"]),
        (f"{NAMED} / TOTAL,all,1,0.4", [4], ["TOTAL, all, 1, 0.4"]),
        (CASES.replace("s / ", "s / Total,,1,2.1 / "), [4], ["Total, , 1, 2.1"]),
        (f"{CASES} / Subtotal,A,1,2.1 / {MORE}", [4, 3], ["Subtotal, A, 1, 2.1"]),
        (f"{CASES} / Total,,1,2.1 / {MORE} / Total,,1,1.2", [4, 3], ["Total, , 1, 2.1", "Total, , 1, 1.2"]),
        (
            f"{CASES} / 4,A Total,1,2.1 / {MORE} / 3,B Total,1,1.2 / 7,Grand total,2,3.3",
            [4, 3],
            ["4, A Total, 1, 2.1", "3, B Total, 1, 1.2", "7, Grand total, 2, 3.3"],
        ),
        (f"{CASES} / Total,A,1,2.1".replace("A", "sum"), [4], ["Total, sum, 1, 2.1"]),
        ("y,s,city / 0,10,A / 0,20,A / 1,30,A / 1,60,A", [4], []),
        (f"{NAMED} / Total Wine,A,1,2.1", [5], []),
        (f"{CASES} / ,Colgate Total,1,2.1", [4, 1], []),
        (CASES.replace("A", "mean"), [4], []),
        (f"{CASES} / ,average,1,0.7 / {MORE} / ,average,0,0.1", [4, 3, 2], []),
        (f"{CASES} / ,total,1,0.7 / ,total,0,0.1", [4, 2], []),
        (f"{NAMED} / Total,A,1,2.1 / e,A,0,0.1", [6], []),
        (f"{NAMED} / Total,A,1,0.7 / e,A,0,0.1 / Total,A,0,0.3", [7], []),
    ],
)
def test_totals_are_left_out_and_named(tmp_path, content, counts, named):
    path = written(tmp_path, content)
    book = write_book(tmp_path / "rows.xlsx", {"data": [line.split(",") for line in content.split(" / ")]})
    for file in (path, book):
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", UserWarning)
            found = sqlroc.auc(file, "y", "s", group_by="city")
        assert (found["n_pos"] + found["n_neg"]).to_list() == counts
        assert found["n_missing"].sum() == 0
        assert [row for each in caught for row in re.findall("'(.*?)'", str(each.message))] == named


def test_a_note_below_a_totals_row_does_not_hide_it(tmp_path):
    with pytest.warns(UserWarning, match="'Total, A, 1, 2.1'"):
        found = sqlroc.auc(written(tmp_path, f"{NAMED} / Total,A,1,2.1 / Source: the shop,,,"), "y", "s")
    assert found.select("n_pos", "n_neg").row(0) == (1, 3)


def test_the_command_names_a_totals_row_once(tmp_path):
    path = written(tmp_path, f"{CASES} / Total,,1,2.1")
    command = [sys.executable, "-m", "sqlroc", "evaluate", path, "--label=y", "--score=s", "--format=json"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    (line,) = done.stderr.splitlines()
    assert f"left out of {path} as totals: 'Total, , 1, 2.1'" in line
    assert json.loads(done.stdout)
