"""Cutoffs may be anything that data may be, and flag the same rows after they were saved."""

from datetime import date, datetime
from decimal import Decimal

import duckdb
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import sqlroc

DAYS = [datetime(2026, 1, 1), datetime(2026, 7, 1, 12, 30, 0, 5), None]
KEYS = {
    "codes": pl.Series(["01", "1", None]),
    "digits": pl.Series(["1", "2", "3"]),
    "marks": pl.Series(["NA", "true", None]),
    "integers": pl.Series([1, 2, None]),
    "floats": pl.Series([0.1, 1.5, None], dtype=pl.Float32),
    "decimals": pl.Series([Decimal("0.10"), Decimal("1.25"), None]),
    "booleans": pl.Series([True, False, None]),
    "dates": pl.Series([date(2026, 1, 1), date(2026, 2, 1), None]),
    "times": pl.Series(DAYS),
    "zoned": pl.Series(DAYS).dt.replace_time_zone("Europe/Berlin"),
    "ordered": pl.Series(["2", "01", None], dtype=pl.Enum(["2", "01"])),
}
SAVERS = {
    "c.csv": pl.DataFrame.write_csv,
    "c.parquet": pl.DataFrame.write_parquet,
    "pandas.csv": lambda frame, path: frame.to_pandas().to_csv(path, index=False),
}
EDGE = 0.1 + 0.2  # It needs all 17 digits to stay above 0.3.
ROWS = pl.DataFrame({"y": [0, 1], "s": [0.3, EDGE]})


@pytest.mark.parametrize("file", SAVERS)
@pytest.mark.parametrize("kind", KEYS)
def test_saved_cutoffs_flag_the_same_rows(tmp_path, kind, file):
    groups = KEYS[kind].alias("g").to_frame()
    cutoffs = groups.with_columns(
        threshold=pl.Series([EDGE, float("inf"), 0.3]), lower_is_positive=pl.Series([False, False, True])
    )
    rows = groups.join(ROWS, how="cross", maintain_order="left_right")
    SAVERS[file](cutoffs, tmp_path / file)
    result = sqlroc.apply_cutoffs(rows, "s", tmp_path / file, "g")
    assert result["flagged"].to_list() == [False, True, False, False, True, False]
    assert result["threshold"].to_list() == [EDGE, EDGE, float("inf"), float("inf"), 0.3, 0.3]


def test_cutoffs_may_take_every_form(tmp_path):
    rows = ROWS.with_columns(t=pl.col("s") * 2)
    cutoffs = sqlroc.youden_cutoff(rows, "y", ["s", "t"])
    expected = sqlroc.judge_cutoffs(rows, "y", ["s", "t"], cutoffs)
    assert expected["tp"].to_list() == expected["n_flagged"].to_list() == [1, 1]
    cutoffs.write_json(tmp_path / "c.json")
    cutoffs.write_csv(tmp_path / "c.csv")
    with duckdb.connect() as con:
        con.from_arrow(cutoffs.to_arrow()).create("chosen")
        frames = [cutoffs.lazy(), cutoffs.to_pandas(), cutoffs.to_arrow(), cutoffs.to_dict(as_series=False)]
        for form in [*frames, con.table("chosen"), "chosen", tmp_path / "c.json", str(tmp_path / "c.csv")]:
            assert_frame_equal(sqlroc.judge_cutoffs(rows, "y", ["s", "t"], form, con=con), expected)


@pytest.mark.parametrize(("threshold", "message"), [(float("inf"), "cannot hold the infinity"), (2 / 3, "10 decimals")])
def test_json_that_has_changed_a_threshold_is_refused(tmp_path, threshold, message):
    pl.DataFrame({"threshold": [threshold]}).to_pandas().to_json(tmp_path / "c.json", orient="records")
    with pytest.raises(sqlroc.SqlrocError, match=message):
        sqlroc.apply_cutoffs(ROWS, "s", tmp_path / "c.json")


@pytest.mark.parametrize(("key", "text"), [(2, "1.5"), (date(2026, 1, 1), "2026-01-01 12:00:00"), (True, "web")])
def test_a_key_is_not_rounded_to_a_group(key, text):
    with pytest.raises(sqlroc.SqlrocError, match=f"cutoffs has '{text}' in the column 'g'"):
        sqlroc.apply_cutoffs(ROWS.with_columns(g=key), "s", {"g": [text], "threshold": [0.5]}, "g")


def test_an_error_in_reading_says_that_it_is_about_the_cutoffs(tmp_path):
    with pytest.raises(sqlroc.SqlrocError, match="in cutoffs, there is no file"):
        sqlroc.apply_cutoffs(ROWS, "s", tmp_path / "absent.csv")
