"""evaluate where only some rows have a label."""

import json

import numpy as np
import polars as pl
import pytest
from support import close
from typer.testing import CliRunner

import sqlroc
from sqlroc.cli import app

COSTS = ["--cost-fp", "1", "--cost-fn", "10"]
MONTHLY = ["--period", "day:month"]
# Of 1,000 positives 500 are flagged, beside 500 of 9,000 negatives. That costs 5,500.
MONTH = pl.DataFrame(
    {"y": np.repeat([True, False, True, False], [500, 500, 500, 8500]), "s": np.repeat([0.9, 0.1], [1000, 9000])}
).with_row_index("row")
AUDITED = (pl.col("s") > 0.5) | (pl.col("row") % 50 == 0)
HALF = pl.col("row") % 2 == 0


def months(*labelled):
    return pl.concat(
        MONTH.with_columns(y=pl.when(is_labelled).then("y"), day=pl.date(2026, month, 1))
        for month, is_labelled in enumerate(labelled, 1)
    )


@pytest.fixture
def evaluate(tmp_path):
    def run(frame, *options):
        frame.write_parquet(tmp_path / "rows.parquet")
        arguments = ["evaluate", str(tmp_path / "rows.parquet"), "--label", "y", "--score", "s", *map(str, options)]
        return CliRunner().invoke(app, arguments, catch_exceptions=False)

    return run


def test_an_audit_leads_with_the_cause_and_the_estimates(evaluate):
    text = evaluate(months(AUDITED), *COSTS).stdout
    assert text.startswith("The labels depend on the score")
    assert "100% of the rows on the flagged side of 0.9 have a label, and 2% of the others" in text
    assert text.index("Estimates for all scored rows") < text.index("Models, labelled rows only")
    assert "cost" not in text[text.index("Cutoffs, labelled") :]
    found = json.loads(evaluate(months(AUDITED), *COSTS, "--format", "json").stdout)["estimate_performance"]
    assert found == close(sqlroc.estimate_performance(months(AUDITED), "y", "s", cost_fp=1, cost_fn=10).to_dicts())


@pytest.mark.parametrize(
    ("labelled", "requirement", "fault"),
    [
        (AUDITED, "recall>=0.9", "recall is an estimated 0.500"),
        (AUDITED, "recall<=0.6", None),
        (AUDITED, "ks>=0", "ks cannot be judged"),
        (AUDITED, "n>=1000", None),
        (pl.col("s") > 0.5, "recall>=0.1", "recall cannot be judged"),
        (HALF, "ks>=0", None),
    ],
)
def test_a_requirement_is_judged_on_the_estimates(evaluate, labelled, requirement, fault):
    found = evaluate(months(labelled), "--require", requirement)
    assert found.exit_code == (3 if fault else 0)
    assert (fault or "") in found.stderr


def test_a_reference_passes_no_requirement_for_another_period(evaluate):
    gates = ["--require", "recall>=0.4", "--require", "psi<0.1"]
    found = evaluate(months(True, AUDITED, pl.col("s") > 0.5), *MONTHLY, "--reference", "2026-01", *gates)
    (failure,) = found.stderr.splitlines()
    assert "2026-03-01: recall cannot be judged" in failure


def test_a_score_without_a_threshold_has_no_estimated_recall(evaluate):
    frame = months(AUDITED).with_columns(points=pl.col("s") * 100)
    found = json.loads(evaluate(frame, "--score", "points", "--format", "json").stdout)["estimate_performance"]
    assert [row["metric"] for row in found if row["model"] == "points"] == ["n_pos", "auc"]


def test_late_labels_are_no_saving(evaluate, tmp_path):
    text = evaluate(months(True, HALF), *MONTHLY, *COSTS, "--html", tmp_path / "report.html").stdout
    assert "depend on the score" not in text
    assert [line.split()[-1] for line in text.splitlines() if "cheapest" in line][:4] == ["5,500"] * 4
    page = (tmp_path / "report.html").read_text()
    for sentence in (
        "costs about 11,000 on all",
        "nothing would cost about 20,000",
        "expect a cost of about 11,000",
        "and cost about 11,000",
    ):
        assert sentence in page
    evaluate(months(True, False), *MONTHLY, *COSTS, "--html", tmp_path / "report.html")
    assert "a cutoff of its own" not in (tmp_path / "report.html").read_text()


def test_the_report_recommends_no_cutoff_from_an_audit(evaluate, tmp_path):
    evaluate(months(True, AUDITED), *MONTHLY, *COSTS, "--html", tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text()
    assert "<h1>The labels depend on the score" in page
    assert "Flag where" not in page
    data = json.loads(page.split('type="application/json">')[1].split("</script>")[0])
    (costs,) = data["trends"][-1]["datasets"].values()
    assert [row["value"] for row in costs] == close([5500, 5500])


def test_an_audits_weights_do_not_hide_that_it_has_not_come_back(evaluate):
    weight = pl.when(pl.col("y").is_null()).then(0).when(pl.col("s") > 0.5).then(1).otherwise(50)
    frame = months(AUDITED, pl.col("s") > 0.5).with_columns(w=weight)
    result = evaluate(frame, *MONTHLY, "--weight", "w", "--weight-kind", "sampling", "--require", "recall>=0.4")
    (failure,) = [line for line in result.stderr.splitlines() if "fails for" in line]
    assert result.exit_code == 3
    assert "2026-02" in failure
