"""The requirements that compare periods: no-alarm, and limits on the PSI."""

import json

import numpy as np
import polars as pl
import pytest
from typer.testing import CliRunner

from sqlroc import SqlrocError
from sqlroc.cli import app

IS_LAST = (pl.col("day").dt.month() == 12) & (pl.col("g") == 1)


def steady_year(n_each, n_groups=2):
    rng, row = np.random.default_rng(1), np.arange(12 * n_groups * n_each)
    y = rng.random(len(row)) < 0.4
    frame = pl.DataFrame(
        {"y": y, "s": rng.normal(size=len(row)) + 1.5 * y, "g": row // 12 % n_groups, "w": 1 + row % 5}
    )
    return frame.with_columns(day=pl.date(2026, pl.Series(row % 12 + 1), 5))


@pytest.fixture
def evaluate(tmp_path):
    def run(frame, reference, *options):
        frame.write_parquet(tmp_path / "rows.parquet")
        columns = ["--label=y", "--score=s", "--period=day:month", *["--group-by=g"] * ("g" in frame)]
        arguments = ["evaluate", str(tmp_path / "rows.parquet"), *columns, "--reference", reference, *options]
        return CliRunner().invoke(app, arguments, catch_exceptions=False)

    return run


def test_a_steady_year_of_small_groups_passes(evaluate):
    found = evaluate(steady_year(50, 8), "2026-01", "--require=psi<0.25", "--format=json")
    assert (found.exit_code, found.stderr) == (0, "")
    stability = pl.DataFrame(json.loads(found.stdout)["score_stability"])
    assert (stability["psi"] > 0.25).mean() > 0.5
    assert stability["p_value"].min() < 0.05  # So a test of each period alone would fail.


def test_a_steady_year_raises_no_alarm_with_labels_or_without(evaluate):
    frame = steady_year(50).with_columns(y=pl.when(~IS_LAST).then("y"))
    found = evaluate(frame, "2026-01..2026-06", "--require=no-alarm", "--require=psi<0.01")
    assert (found.exit_code, found.stderr) == (0, "")
    assert "Alarms (against the periods from 2026-01-01 to 2026-06-01)" in found.stdout
    assert "Alarm for" not in found.stdout


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        ({"y": pl.col("y") ^ IS_LAST}, "the AUC fell (auc_fell)"),
        ({"s": pl.col("s") + 2 * IS_LAST}, "the scores moved (scores_moved)"),
        ({"s": pl.when(~IS_LAST).then("s")}, "the scores moved (scores_moved)"),
    ],
)
def test_an_alarm_is_named_with_its_group_and_period(evaluate, change, fault):
    found = evaluate(
        steady_year(50).with_columns(**change), "2026-01..2026-06", "--require=no-alarm", "--require=psi<0.25"
    )
    alarm, *shifts = found.stderr.splitlines()
    assert (found.exit_code, alarm) == (3, f"no-alarm fails for s, g = 1, period = 2026-12-01: {fault}.")
    assert [line.partition(":")[0] for line in shifts] == ["psi<0.25 fails for s, g = 1, period = 2026-12-01"] * (
        "s" in change
    )
    assert f"Alarm for s, g = 1: {fault.partition(' (')[0]} in the period from 2026-12-01." in found.stdout


def test_a_sure_shift_within_the_limit_passes(evaluate):
    frame = steady_year(2000).with_columns(s=pl.col("s") + 0.3 * IS_LAST)
    found = evaluate(frame, "2026-01", "--require=psi<0.25", "--require=psi<0.02", "--format=csv")
    assert [line.partition(":")[0] for line in found.stderr.splitlines()] == [
        "psi<0.02 fails for s, g = 1, period = 2026-12-01"
    ]
    assert "\nmodel_alarms,1,2026-12-01," in found.stdout


def test_the_limit_alone_decides_where_no_test_can_tell(evaluate):
    lost = pl.DataFrame(
        {"y": [1, 0] * 11, "s": [0.9, 0.1] * 2 + [None] * 18, "day": ["2026-01-05"] * 2 + ["2026-02-05"] * 20}
    )
    assert evaluate(lost, "2026-01", "--require=psi<0.25").exit_code == 3
    weighted = steady_year(50), "2026-01", "--require=psi<0.25", "--weight=w"
    assert "allowing for chance needs --weight-kind" in evaluate(*weighted).stderr
    assert evaluate(*weighted, "--weight-kind=sampling").exit_code == 0


def test_no_alarm_fails_where_nothing_is_watched(evaluate):
    found = evaluate(steady_year(20), "2026-12", "--require=no-alarm")
    assert (found.exit_code, found.stderr) == (3, "no-alarm fails for s: no period comes after the reference.\n")
    found = evaluate(steady_year(20).filter((pl.col("g") == 0) | IS_LAST), "2026-01", "--require=no-alarm")
    assert found.stderr.startswith("no-alarm fails for s, g = 1, period = 2026-12-01: neither alarm can be judged")


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        ({"y": pl.when(pl.col("day").dt.month() > 6).then("y")}, "the reference has no labels"),
        ({"day": pl.when(~IS_LAST).then("day")}, "its rows have no time"),
    ],
)
def test_an_alarm_that_cannot_fire_does_not_pass(evaluate, change, fault):
    found = evaluate(steady_year(50).with_columns(**change), "2026-01..2026-06", "--require=no-alarm")
    assert found.exit_code == 3
    assert fault in found.stderr


def test_no_alarm_is_refused_beside_clusters(evaluate):
    with pytest.raises(SqlrocError, match="cannot allow for --cluster"):
        evaluate(steady_year(50), "2026-01", "--require=no-alarm", "--cluster=w")
