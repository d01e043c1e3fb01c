"""Every kind of `data`, and `positive`."""

import datetime
import decimal
import tempfile

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from support import assert_same, predictions

import sqlroc

FRAME = predictions()
WANTED = sqlroc.youden_cutoff(FRAME, "y", "b", group_by="g")


def test_every_kind_of_data(tmp_path):
    con = duckdb.connect(tmp_path / "one.duckdb")
    con.register("frame", FRAME.to_arrow())
    con.execute('CREATE SCHEMA shop; CREATE TABLE shop."my.rows" AS FROM frame')
    FRAME.write_parquet(tmp_path / "it's [1].parquet")
    FRAME[:9].write_parquet(tmp_path / "part1.parquet")
    FRAME[9:].write_parquet(tmp_path / "part2.parquet")
    kinds = [
        FRAME.lazy(),
        FRAME.to_pandas(),
        FRAME.to_arrow(),
        con.sql("FROM frame"),
        tmp_path / "it's [1].parquet",
        f"{tmp_path}/part*.parquet",
    ]
    for data in kinds:
        assert_same(sqlroc.youden_cutoff(data, "y", "b", group_by="g"), WANTED)
    assert con.execute("SELECT count(*) FROM duckdb_functions() WHERE function_name = 'auc'").fetchall() == [(0,)]
    for name in ("frame", 'shop."my.rows"', FRAME, con.sql("FROM frame")):
        con.execute("SELECT 1").fetchone()  # leaves a result open
        assert_same(sqlroc.youden_cutoff(name, "y", "b", group_by="g", con=con), WANTED)
    con.close()
    assert_same(sqlroc.youden_cutoff(tmp_path / "one.duckdb", "y", "b", group_by="g"), WANTED)


def test_parquet_files_of_different_types_keep_their_scores(tmp_path):
    pl.DataFrame({"y": [0], "s": [0]}).write_parquet(tmp_path / "a.parquet")
    pl.DataFrame({"y": [1], "s": [0.4]}).write_parquet(tmp_path / "b.parquet")
    assert sqlroc.auc(tmp_path / "*.parquet", "y", "s")["auc"].item() == 1


def test_nan_in_pandas_is_missing():
    frame = FRAME.to_pandas()
    frame.loc[:2, "s"] = np.nan
    assert sqlroc.auc(frame, "y", "s")["n_missing"].item() == 3


MONTHS = ["Jan", "Jan", "Feb", "Feb", "Mar", "Mar"]
BY_MONTH = pl.DataFrame({"y": [0, 1] * 3, "s": [0.1, 0.9, 0.2, 0.6, 0.3, 0.4]})


@pytest.mark.parametrize(
    ("months", "first"),
    [
        (pd.Categorical(MONTHS, MONTHS[::2], ordered=True), "Jan"),
        (pd.Categorical([11, 11, 12, 12, 1, 1], [11, 12, 1], ordered=True), "11"),
        (pd.period_range("2025-01", periods=3, freq="M").repeat(2), "2025-01"),
        (pd.cut([6, 7, 11, 12, 101, 102], [5, 10, 100, 200]), "(5, 10]"),
    ],
)
def test_ordered_folds_keep_their_order(months, first):
    found = sqlroc.validate_cutoff(BY_MONTH.to_pandas().assign(month=months), "y", "s", "month", scheme="earlier")
    assert (found["fold"][0], found["threshold"].to_list()) == (first, [None, 0.9, 0.6])


def test_an_ordered_arrow_dictionary_keeps_its_order():
    table = pa.table(BY_MONTH.to_pandas().assign(month=pd.Categorical(MONTHS, MONTHS[::2], ordered=True)))
    assert sqlroc.validate_cutoff(table, "y", "s", "month", scheme="earlier")["fold"].to_list() == MONTHS[::2]


def test_a_nan_label_is_not_negative():
    with pytest.raises(sqlroc.SqlrocError, match=r"label is 'NaN'.*fill_nan"):
        sqlroc.auc(pl.DataFrame({"y": [1.0, np.nan], "s": [1, 0]}), "y", "s", positive=1)


def test_a_half_float_meets_the_threshold_that_it_was_rounded_from(tmp_path):
    frame = pl.DataFrame({"y": [1, 0, 1], "s": pl.Series([0.9, 0.3, 0.8], dtype=pl.Float16)})
    assert sqlroc.confusion_at(frame, "y", "s", 0.8).select("threshold", "tp").row(0) == (0.8, 2)
    assert sqlroc.confusion_at(frame.to_pandas(), "y", "s", 0.3, lower_is_positive=True)["fp"].item() == 1
    frame.write_parquet(tmp_path / "half.parquet")
    assert sqlroc.confusion_at(tmp_path / "half.parquet", "y", "s", 0.8)["tp"].item() == 2
    assert sqlroc.threshold_sweep(frame, "y", "s", [0.8, 0.9])["tp"].to_list() == [1, 2]
    assert sqlroc.apply_cutoffs(frame, "s", pl.DataFrame({"threshold": [0.8]}))["flagged"].sum() == 2


def test_whole_rows_keep_a_named_index_and_durations():
    rows = BY_MONTH.to_pandas().assign(age=pd.Timedelta(days=2)).rename_axis("payment")
    wrong = sqlroc.misclassified(rows, "y", "s")
    assert wrong.select("payment", "age").rows() == [(5, datetime.timedelta(days=2))]
    with pytest.raises(sqlroc.SqlrocError, match="must be a number"):
        sqlroc.auc(rows, "y", "age")


def test_expressions_and_awkward_columns():
    frame = FRAME.with_columns(
        B=-pl.col("b"), unused=pl.col("s").cast(pl.Float16), things=pl.Series([object()] * FRAME.height)
    )
    assert_same(
        sqlroc.youden_cutoff(frame, ~~pl.col("y"), pl.col("B") * -1, group_by=pl.col("g").str.to_lowercase()), WANTED
    )
    assert sqlroc.auc(frame, "y", ["b", "B"])["auc"].sum() == pytest.approx(1)


@pytest.mark.parametrize(
    "key",
    [
        pl.col("g").cast(pl.Enum(["south", "it's unused", "north"])),
        pl.duration(days="fold"),
        pl.col("g").cast(pl.Categorical),
        pl.col("fold").cast(pl.UInt8),
        pl.datetime(2025, "fold", 1, time_zone="Asia/Tokyo"),
        pl.lit(datetime.date(2025, 1, 1)),
        pl.lit(None),
    ],
)
def test_group_columns_keep_their_type(key):
    frame = FRAME.with_columns(key=key)
    assert sqlroc.auc(frame, "y", "s", group_by="key")["key"].equals(frame["key"].unique().sort(), check_dtypes=True)


def test_decimals_that_a_double_would_merge_are_refused():
    def rows(*scores):
        return pl.DataFrame({"y": [0, 1], "s": pl.Series(map(decimal.Decimal, scores), dtype=pl.Decimal(38, 20))})

    assert sqlroc.youden_cutoff(rows("0.1", "0.3"), "y", "s")["threshold"].item() == 0.3
    with pytest.raises(sqlroc.SqlrocError, match="holds exactly"):
        sqlroc.auc(rows("0.1", "0.10000000000000000001"), "y", "s")


@pytest.mark.parametrize(
    ("data", "score", "message"),
    [
        (FRAME, "1 - s", "no column '1 - s'. The columns are: 'y', 's'"),
        (FRAME, 0.5, "must be a column name"),
        (FRAME, [], "one or more columns"),
        (FRAME.to_arrow(), pl.col("s"), "needs a Polars frame"),
        (FRAME, pl.col("nowhere"), "nowhere"),
        ([1, 2], "s", "data is a list"),
        ("predictions", "s", "pass con="),
    ],
)
def test_mistakes(data, score, message):
    with pytest.raises(sqlroc.SqlrocError, match=message):
        sqlroc.auc(data, "y", score)


LABELLED = pl.DataFrame({"y": ["Fraud", " fraud ", "fine", "unknown", None], "s": [4, 2, 3, 1, 0]})


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        ({}, "label is 'Fraud'.*positive="),
        ({"positive": "froud"}, "matches no row. The labels are: 'fine', .*'unknown'"),
        ({"positive": "fraud"}, "more than one label besides"),
        ({"positive": "fraud", "negative": "fine"}, "'unknown' is neither"),
        ({"positive": "fraud", "negative": ["fine", "FRAUD"]}, "both positive and negative"),
        ({"negative": "fine"}, "needs positive="),
    ],
)
def test_unclear_labels_are_refused(labels, message):
    with pytest.raises(sqlroc.SqlrocError, match=message):
        sqlroc.auc(LABELLED, "y", "s", **labels)


def test_listed_labels():
    assert sqlroc.auc(LABELLED, "y", "s", positive="fraud", negative=["fine", "Unknown"]).row(0) == (0.75, 0.5, 2, 2, 1)
    for labels, positive in [
        ([2.0, 1.0], 2),
        ([2, 1], "2"),
        ([False, True], "no"),
        ([False, True], 0),
        ([0, 1], False),
    ]:
        assert sqlroc.auc(pl.DataFrame({"y": labels, "s": [1, 0]}), "y", "s", positive=positive)["auc"].item() == 1


def write(path, **columns):
    path.parent.mkdir(parents=True, exist_ok=True)
    frame = pl.DataFrame(columns)
    with path.open("wb") as file:
        {".parquet": frame.write_parquet, ".csv": frame.write_csv, ".jsonl": frame.write_ndjson}[path.suffix](file)
    return path


def test_a_files_column_beats_its_folder(tmp_path):
    for month, city in [(9, "New%20York"), (10, "__HIVE_DEFAULT_PARTITION__")]:
        path = tmp_path / f"W=2/month={month}/big%20city={city}/a.parquet"
        write(path, y=[1, 0, 0], s=[2, 1, 3], w=[1, month - 6, 1], file_index=[7, 7, 7])
    wanted = [(9, "New York", 0.75), (10, None, 0.8)]
    for data, rows in [(tmp_path / "**/*.parquet", wanted), (path, wanted[1:])]:
        found = sqlroc.auc(data, "y", "s", weight="w", group_by=["month", "big city"])
        assert found.select("month", "big city", "auc").rows() == rows


def test_the_temp_folders_name_changes_nothing(tmp_path, monkeypatch):
    (folder := tmp_path / "sqlroc_c0000=1" / "[a]").mkdir(parents=True)
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    con = duckdb.connect()
    for data in (FRAME.lazy(), con.from_arrow(FRAME.to_arrow())):
        assert_same(sqlroc.youden_cutoff(data, "y", "b", group_by="g"), WANTED)


@pytest.mark.parametrize(
    ("low", "high", "message"),
    [
        (pl.Series([decimal.Decimal("0.1")]), [0.11], None),
        (pl.Series([1], dtype=pl.Int8), [2**40], None),
        (pl.Series([0.7], dtype=pl.Float32), [0.7], "FLOAT in .*a.parquet and DOUBLE in .*one type"),
        (pl.Series([2.0**24], dtype=pl.Float32), [2**24 + 1], "FLOAT in .* and BIGINT"),
        (pl.Series([0.5], dtype=pl.Float32), [decimal.Decimal("0.500000001")], "FLOAT in .* and DECIMAL"),
        ([2.0**53], [2**53 + 1], "DOUBLE in .* and BIGINT"),
        (["9"], [10], "VARCHAR in .* and BIGINT"),
    ],
)
def test_mixed_types_are_exact_or_refused(tmp_path, low, high, message):
    write(tmp_path / "a.parquet", y=[0], s=low, note=["a"])
    write(tmp_path / "b.parquet", note=[1], S=high, y=[True])
    write(tmp_path / "c.parquet", y=[1], s=[None])
    if message:
        with pytest.raises(sqlroc.SqlrocError, match=message):
            sqlroc.auc(tmp_path / "*.parquet", "y", "s")
    else:
        assert sqlroc.auc(tmp_path / "*.parquet", "y", "s").row(0) == (1, 1, 1, 1, 1)
        assert sqlroc.misclassified(tmp_path / "*.parquet", "y", "s", threshold=0.0)["note"].to_list() == ["a"]


@pytest.mark.parametrize("suffix", [".parquet", ".csv", ".jsonl"])
def test_names_mean_what_they_say(tmp_path, suffix):
    for decoy in ("a1/b1", "a[1]/b1", "a1/b[1]"):
        write(tmp_path / f"{decoy}{suffix}", y=[0, 1], s=[0, 0], S=[0, 0])
    path = write(tmp_path / f"a[1]/b[1]{suffix}", y=[0, 1], s=[1, 0], S=[0, 1])
    assert sqlroc.auc(path, "y", ["s", "S"])["auc"].to_list() == [0, 1]
    if suffix == ".parquet":
        assert sqlroc.auc(path.with_name("*].parquet"), "y", "S")["auc"].item() == 1


def test_letter_case_in_relations(tmp_path):
    con = duckdb.connect()
    rows = con.sql('SELECT y, -y AS s, y AS "S" FROM range(2) AS rows(y)')
    assert sqlroc.auc(rows, "y", ["s", "S"])["auc"].to_list() == [0, 1]
    with pytest.raises(sqlroc.SqlrocError, match="'s' or 'S_1'"):
        sqlroc.auc(con.read_parquet(str(write(tmp_path / "a.parquet", y=[1], s=[0], S=[1]))), "y", "S")
