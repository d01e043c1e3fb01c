"""evaluate's periods and requirements."""

import json
from datetime import UTC, date, datetime

import duckdb
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from support import close, predictions
from typer.testing import CliRunner

import sqlroc
from sqlroc.catalog import periods
from sqlroc.cli import app
from sqlroc.cli.intervals import INTERVALS

FRAME = predictions().with_columns(at=pl.datetime(2026, "fold", 20, 12))
MONTHLY = ["--period", "at:month"]


@pytest.fixture
def evaluate(tmp_path):
    def run(frame, *options):
        frame.write_csv(tmp_path / "rows.csv")
        arguments = ["evaluate", str(tmp_path / "rows.csv"), "--label", "y", "--score", "s", *options]
        return CliRunner().invoke(app, arguments, catch_exceptions=False)

    return run


@pytest.mark.parametrize(
    ("text", "reference"), [("2026-02", "2026-02-01"), ("2026-01..2026-02", ["2026-01-01", "2026-02-01"])]
)
def test_periods_are_compared_with_the_reference(evaluate, text, reference):
    found = json.loads(evaluate(FRAME, *MONTHLY, "--reference", text, "--group-by", "g", "--format", "json").stdout)
    frame = FRAME.with_columns(period=pl.format("2026-0{}-01", "fold"))
    for name, label in [("compare_groups", ["y"]), ("score_stability", []), ("model_alarms", ["y"])]:
        wanted = getattr(sqlroc, name)(frame, *label, "s", "period", reference, group_by="g")
        assert found[name] == close(wanted.to_dicts())


@pytest.mark.parametrize(
    ("moment", "by_default", "in_tokyo"),
    [
        ("2026-01-01T00:00:00+01:00", "2026-01-01", "2026-01-01"),
        ("2026-01-01 00:00+0530", "2026-01-01", "2026-01-01"),
        ("2026-01-31T23:30:00.5-02", "2026-01-01", "2026-01-01"),
        ("2026-01-01 00:00:00 Europe/Berlin", "2026-01-01", "2026-01-01"),
        ("2026-01-31 23:30:00 CET", "2026-01-01", "2026-01-01"),
        ("2026-01-31 23:30:00", "2026-01-01", "2026-01-01"),
        ("2026-01-31T23:30:00Z", "2026-01-01", "2026-02-01"),
        ("2026-01-31 15:00:00+00:00", "2026-01-01", "2026-02-01"),
        ("2026-01-31 14:59:59 UTC", "2026-01-01", "2026-01-01"),
    ],
)
def test_a_time_falls_in_its_own_day_unless_it_is_in_utc(evaluate, moment, by_default, in_tokyo):
    for options, period in [([], by_default), (["--time-zone", "asia/tokyo"], in_tokyo)]:
        printed = evaluate(FRAME.with_columns(at=pl.lit(moment)), *MONTHLY, *options, "--format", "json").stdout
        assert [row["period"] for row in json.loads(printed)["auc"]] == [period]


def by_month(path, *options):
    arguments = ["evaluate", str(path), "--label", "y", "--score", "s", *MONTHLY, *options]
    return CliRunner().invoke(app, arguments, catch_exceptions=False).stdout


@pytest.mark.parametrize(
    ("zones", "months"),
    [(["Europe/Berlin"], [2]), (["+00:45"], [2]), (["-03:30"], [1]), (["UTC"], [1]), (["+00:00", "+01:00"], [1, 2])],
)
def test_a_parquet_column_keeps_its_zone(tmp_path, zones, months):
    for number, zone in enumerate(zones):
        moments = pa.array([datetime(2026, 1, 31, 23, 30, tzinfo=UTC)] * 2, pa.timestamp("ns", zone))
        pq.write_table(pa.table({"y": [0, 1], "s": [0.1, 0.9], "at": moments}), tmp_path / f"{number}.parquet")
    found = json.loads(by_month(tmp_path, "--format", "json"))
    assert [row["period"] for row in found["auc"]] == [f"2026-0{month}-01" for month in months]
    assert ("periods" in found) == (zones == ["UTC"])


@pytest.mark.parametrize(("zone", "period"), [("UTC", "2026-01-01"), ("Europe/Berlin", "2026-02-01")])
def test_the_output_names_the_zone_that_decided(tmp_path, zone, period):
    with duckdb.connect(path := tmp_path / "rows.duckdb") as con:
        con.execute(
            """CREATE TABLE t AS SELECT i y, i s, TIMESTAMPTZ '2026-02-01 00:00:00+01' "at" FROM range(2) r(i)"""
        )
    options = ["--time-zone", zone] * (zone != "UTC")
    found = json.loads(by_month(path, *options, "--format", "json"))
    assert (found["auc"][0]["period"], found["periods"]) == (period, [{"period_time_zone": zone}])
    assert by_month(path, *options, "--format", "csv").endswith(f",{zone}\n")
    assert f"periods of {zone}." in by_month(path, *options, "--html", str(tmp_path / "report.html"))
    assert f"periods of {zone}." in (tmp_path / "report.html").read_text()


def test_a_time_zone_without_effect_is_pointed_out(evaluate):
    assert "changes nothing" in evaluate(FRAME, *MONTHLY, "--time-zone", "Asia/Tokyo").stdout
    assert "--time-zone" not in evaluate(FRAME, *MONTHLY).stdout


@pytest.mark.parametrize(
    ("text", "unit", "start"),
    [
        ("2026-01-15", "week", "2026-01-12"),
        ("2026-w03", "week", "2026-01-12"),
        ("2026-05", "quarter", "2026-04-01"),
        ("2026-Q3", "quarter", "2026-07-01"),
        ("2026", "year", "2026-01-01"),
    ],
)
def test_ways_to_name_a_period(text, unit, start):
    assert periods.named(text, unit) == date.fromisoformat(start)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--reference", "2026-01"], "needs period="),
        (["--period", "at:week", "--reference", "2026-01"], "must name one week"),
        ([*MONTHLY, "--reference", "2026-13"], "must name one month"),
        ([*MONTHLY, "--reference", "2025-01"], "They run from 2026-01-01 to 2026-03-01"),
        (["--time-zone", "Asia/Tokyo"], "needs period="),
        ([*MONTHLY, "--time-zone", "Europe/Berlni"], "a name such as Europe/Berlin"),
        ([*MONTHLY, "--time-zone", "BST"], "a name such as Europe/Berlin"),
        (["--period", "g:month"], "must hold dates or times"),
        (["--period", "fold:month"], "must hold dates or times"),
        (["--require", "no-alarm"], "needs --period and --reference"),
        ([*MONTHLY, "--reference=2026-01", "--weight=w", "--require=no-alarm"], "needs --weight-kind"),
        (["--cluster", "fold", "--weight", "w"], "need --weight-kind"),
        (["--require", "auc"], "Put it in quotes"),
        (["--require", "psi<0.1"], "with --reference, psi"),
    ],
)
def test_mistakes_are_named(evaluate, options, message):
    with pytest.raises(sqlroc.SqlrocError, match=message):
        evaluate(FRAME, *options)


def test_requirements_set_the_exit_status(evaluate):
    # In January 4 of 5 pairs are ranked rightly, in February 1 of 2, and March has no labels.
    frame = pl.DataFrame(
        {
            "y": [1, 0, 0, 0, 0, 0, 1, 0, 0, None],
            "s": [5, 6, 1, 2, 3, 4, 2, 1, 3, 1],
            "at": ["2026-01-05"] * 6 + ["2026-02-05"] * 3 + ["2026-03-05"],
        }
    )
    assert evaluate(frame.head(6), "--require", "auc>=0.8", "--require", "Gini >= 0.6").exit_code == 0
    assert evaluate(frame.head(6), "--require", "auc>0.8").exit_code == 3
    failed = evaluate(frame, *MONTHLY, "--require", "auc>=0.8", "--format", "json")
    assert (failed.exit_code, len(json.loads(failed.stdout)["auc"])) == (3, 3)
    assert failed.stderr.splitlines() == [
        "auc>=0.8 fails for s, period = 2026-02-01: auc is 0.500.",
        "auc>=0.8 fails for s, period = 2026-03-01: auc is undefined.",
    ]


@pytest.mark.parametrize(
    "weights", [{}, {"weight": "w", "weight_kind": "frequency"}, {"weight": "w", "weight_kind": "sampling"}]
)
def test_cutoffs_have_the_intervals_that_hold(evaluate, weights):
    options = [f"--{name.replace('_', '-')}={value}" for name, value in weights.items()]
    found = json.loads(evaluate(FRAME, *options, "--group-by", "g", "--format", "json").stdout)
    expected = sqlroc.validate_cutoff(FRAME, "y", "s", group_by="g", **weights)
    assert found["validate_cutoff"] == close(expected.to_dicts())
    assert pl.DataFrame(found["youden_cutoff"])[INTERVALS].to_dicts() == close(expected[INTERVALS].to_dicts())
    assert {row["recall_low"] for row in found["corner_cutoff"]} == {None}
    for row in found["confusion_at"]:
        wanted = sqlroc.confusion_ci(FRAME.filter(g=row["g"]), "y", "s", row["threshold"], **weights)
        for metric in "recall", "specificity":
            assert (row[f"{metric}_low"], row[f"{metric}_high"]) == close(wanted.filter(metric=metric).row(0)[2:])
