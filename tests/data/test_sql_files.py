"""A file that is given to a macro by name is read without a change to its values, or refused."""

import json

import duckdb
import polars as pl
import pytest

FLOAT = pl.Series([0.7], dtype=pl.Float32)


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(path, **columns):
    pl.DataFrame(columns).write_parquet(path, mkdir=True)


@pytest.mark.parametrize("name", ["f.csv", "f.CSV", '"f.csv"', "f.jsonl"])
def test_decimals_after_many_whole_numbers(stored, tmp_path, name):
    pairs = [(0, 0)] * 50_000 + [(1, 0.4)]
    lines = [json.dumps({"y": y, "s": s}) if "json" in name else f"{y},{s}" for y, s in pairs]
    (tmp_path / name.strip('"')).write_text("y,s\n" * ("json" not in name) + "\n".join(lines))
    assert stored.sql(f"SELECT auc FROM auc('{name}', y, s)").fetchall() == [(1,)]
    assert stored.sql(f"SELECT s FROM misclassified('{name}', y, s)").fetchall() == [(0.4,)]


def test_whole_scores_in_the_first_file(stored):
    write("a.parquet", y=[0], s=[0])
    write("b.parquet", y=[1], s=[0.4])
    assert stored.sql("SELECT auc FROM auc('*.parquet', y, s)").fetchall() == [(1,)]


@pytest.mark.parametrize(("first", "second"), [(FLOAT, [0.7]), (FLOAT, [16777217]), ([0.5], [2**53 + 1])])
def test_types_that_would_round_are_refused(stored, first, second):
    write("a.parquet", y=[0], s=first)
    write("b.parquet", y=[1], s=second)
    with pytest.raises(duckdb.Error, match="sqlroc: the column s has different types"):
        stored.sql("SELECT count(*) FROM auc('*.parquet', y, s)").fetchall()


def test_folders_give_columns_but_overwrite_none(stored):
    for month in 1, 2:
        write(f"runs/month={month}/weight=2/a.parquet", y=[1, 0], s=[0.9, 0.1], weight=[5, 7])
        write(f"same/month={month}/a.parquet", y=[1, 0], s=[0.9, 0.1], month=[month, month])
    query = "SELECT month, n_pos FROM auc('{}', y, s, group_by := 'month'{})"
    assert stored.sql(query.format("runs/month=2/weight=2/*.parquet", ", weight := weight")).fetchall() == [(2, 5)]
    assert stored.sql(query.format("same/*/*.parquet", "")).fetchall() == [(1, 1), (2, 1)]
    with pytest.raises(duckdb.Error, match=r"sqlroc: a folder .* would overwrite its column weight"):
        stored.sql(query.format("runs/**/*.parquet", "")).fetchall()


def test_one_name_is_never_read_for_another(stored, tmp_path):
    (tmp_path / "twins.csv").write_text("y,s,S\n1,0,1\n0,1,0\n")
    with pytest.raises(duckdb.Error, match=r"sqlroc: two columns .* letter case.*S_1"):
        stored.sql("FROM auc('twins.csv', y, S)").fetchall()
    for name, score in [("b[1].jsonl", 1), ("b1.jsonl", 2)]:
        (tmp_path / name).write_text(json.dumps({"y": 1, "s": score}))
    with pytest.raises(duckdb.Error, match=r"sqlroc: .* For the file, write b\[\[]1].jsonl"):
        stored.sql("FROM auc('b[1].jsonl', y, s)").fetchall()
    assert stored.sql("SELECT min(threshold) FROM roc_points('b[[]1].jsonl', y, s)").fetchall() == [(1,)]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("a,1,0.4\nb,0,0.2\nTotal,1,0.6", "has a row named Total"),
        ("a,1,0.4\nb,0,0.2\nMean,0.5,0.3", "has a row named Mean"),
        ("a,1,0.4\nSubtotal,1,0.4\nb,0,0.2\nSubtotal,0,0.2", "has a row named Subtotal"),
        ("a,1.1,0.4\nb,1.10,0.2", "both 1.1 and 1.10"),
    ],
)
def test_what_types_would_hide_is_refused(stored, tmp_path, rows, message):
    (tmp_path / "rows.csv").write_text(f"id,y,s\n{rows}\n")
    with pytest.raises(duckdb.Error, match=f"sqlroc: .*{message}"):
        stored.sql("FROM auc('rows.csv', y = 1, s)").fetchall()
