"""evaluate --cluster."""

import json

import polars as pl
import pytest
from support import close, command, predictions

import sqlroc
from sqlroc.cli.intervals import INTERVALS, RATES

# Each customer has four equal rows. The FLOAT scores lie on both sides of the thresholds that they round to.
ROWS = pl.concat([predictions().with_row_index("customer")] * 4).with_columns(
    pl.col("s").cast(pl.Float32), low=1 - pl.col("b"), g=pl.when(g="north").then("g"), day=pl.date(2026, "fold", 1)
)


@pytest.fixture
def evaluate(tmp_path):
    def run(frame, *options):
        frame.write_parquet(tmp_path / "rows.parquet")
        return command("evaluate", tmp_path / "rows.parquet", "--label=y", "--score=s", "--cluster=customer", *options)

    return run


def ends(row, **given):
    rows = ROWS.filter(pl.col("g").eq_missing(row["g"]))
    lower = row["model"] == "low"
    found = sqlroc.confusion_ci(rows, "y", row["model"], row["threshold"], lower_is_positive=lower, **given)
    return [end for rate in RATES for end in found.filter(metric=rate).row(0)[2:]]


@pytest.mark.parametrize("weights", [{}, {"weight": "w", "weight_kind": "sampling"}])
def test_intervals_and_tests_allow_for_clusters(evaluate, weights):
    options = [f"--{name.replace('_', '-')}={value}" for name, value in weights.items()]
    options += ["--score=low", "--lower-is-positive=low", "--group-by=g", "--threshold=0.47", "--format=json"]
    found, given = json.loads(evaluate(ROWS, *options)), weights | {"cluster": "customer"}
    areas = sqlroc.auc_ci(ROWS, "y", ["s", "low"], group_by="g", lower_is_positive=[False, True], **given)
    assert found["auc_ci"] == close(areas.to_dicts())
    assert [row["auc_ci_low"] for row in found["model_summary"]] == close(areas["ci_low"].to_list())
    paired = sqlroc.compare_auc(ROWS, "y", "low", "s", group_by="g", lower_is_positive_a=True, **given)
    assert {row["g"]: row["se"] for row in found["compare_auc"]} == close(dict(paired.select("g", "se").rows()))
    for row in found["confusion_at"]:
        assert [row[end] for end in INTERVALS] == close(ends(row, **given))
    for row in found["youden_cutoff"]:
        assert row["recall_low"] < ends(row, **given)[0] < ends(row, **weights)[0]


def test_periods_are_compared_by_cluster(evaluate):
    found = json.loads(evaluate(ROWS, "--period=day:month", "--reference=2026-01", "--format=json"))
    frame = ROWS.with_columns(period=pl.col("day").cast(pl.String))
    wanted = sqlroc.compare_groups(frame, "y", "s", "period", "2026-01-01", cluster="customer")
    assert found["compare_groups"] == close(wanted.to_dicts())


def test_the_report_names_no_customer(evaluate, tmp_path):
    frame = ROWS.with_columns(customer=pl.format("Person{}", "customer"), y=pl.when(pl.col("fold") > 1).then("y"))
    evaluate(frame, "--group-by=fold", "--cost-fp=1", "--cost-fn=amount", "--html", tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text()
    assert "allow for rows with the same customer" in page
    assert "Person1" not in page


def test_rows_of_one_class_have_no_cutoff_to_judge(evaluate):
    assert "No AUC can be computed" in evaluate(ROWS.filter("y"))
