"""What a diagnostic study reports, against R and scikit-learn on asah.csv."""

import json

import polars as pl
import pytest
from support import COUNTS, close

import sqlroc


@pytest.fixture(scope="module")
def wanted(reference):
    entries = json.loads((reference / "expected_clinical.json").read_text(encoding="utf-8"))["values"]
    return {key: entry["value"] for key, entry in entries.items()}


@pytest.fixture(scope="module")
def asah(reference):
    """`p` is a fixed risk model."""
    logit = -3 + 0.7 * pl.col("wfns") + 2 * pl.col("s100b")
    return pl.read_csv(reference / "asah.csv").with_columns(y=pl.col("outcome") == "Poor", p=1 / (1 + (-logit).exp()))


def intervals(asah, threshold, **options):
    found = sqlroc.confusion_ci(asah, "y", "s100b", threshold, **options)
    return found.rows_by_key("metric", named=True, unique=True)


@pytest.mark.parametrize("score", ["s100b", "ndka", "wfns"])
def test_the_adjusted_auc_interval(asah, wanted, score):
    found = sqlroc.auc_ci(asah, "y", score).select("ci_low", "ci_high").row(0)
    assert list(found) == close(wanted[f"{score}.proposed_auc_interval"])


def test_the_paired_test(asah, wanted):
    z, p_value, *ends = (
        sqlroc.compare_auc(asah, "y", "s100b", "wfns", method="delong")
        .select("z", "p_value", "ci_low", "ci_high")
        .row(0)
    )
    assert {"z": z, "p_value": p_value, "ci": ends} == close(wanted["paired.s100b_vs_wfns"])


def test_rates_and_ratios(asah, wanted):
    assert (
        sqlroc.confusion_at(asah, "y", "s100b", 0.22).select(COUNTS).row(0, named=True) == wanted["s100b@0.22.counts"]
    )
    found, screening = intervals(asah, 0.22), intervals(asah, 0.22, prevalence=0.1)
    for metric in "lr_pos", "lr_neg", "dor":
        assert found[metric] == close(wanted[f"s100b@0.22.{metric}"])
    assert [found["recall"]["ci_low"], found["recall"]["ci_high"]] == close(wanted["s100b@0.22.recall.wilson"])
    assert screening["precision"] == close(wanted["s100b@0.22.ppv_at_prevalence_0.1"])
    assert screening["npv"] == close(wanted["s100b@0.22.npv_at_prevalence_0.1"])


def test_a_ratio_without_false_alarms_has_only_its_interval(asah, wanted):
    assert intervals(asah, 0.52)["lr_pos"] == close(wanted["s100b@0.52.lr_pos.zero_cell"] | {"estimate": None})


def test_mcnemar_in_each_class(asah, wanted):
    (found,) = sqlroc.swap_set(asah, "y", "s100b", "wfns", 0.22, 2).to_dicts()
    for side, rate in [("pos", "recall"), ("neg", "specificity")]:
        columns = {
            "only_a_flags": f"{side}_no_longer_flagged",
            "only_b_flags": f"{side}_newly_flagged",
            "p_value": f"p_value_{side}",
        }
        assert {key: found[name] for key, name in columns.items()} == close(
            wanted[f"mcnemar.s100b@0.22_vs_wfns@2.{rate}"]
        )


def test_recall_at_a_specificity_and_with_a_guarantee(asah, wanted):
    at_specificity = sqlroc.best_cutoff(asah, "y", "s100b", "recall", min_specificity=0.9)
    assert at_specificity["recall"].item() == close(wanted["s100b.recall_at_specificity_0.9"])
    sure = sqlroc.best_cutoff(asah, "y", "s100b", "specificity", min_recall=0.8, confidence=0.95)
    assert sure["threshold"].item() == wanted["s100b.guaranteed_recall_0.8_confidence_0.95"]["threshold"]


def test_calibration(asah, wanted):
    (found,) = sqlroc.calibration_summary(asah, "y", "p").to_dicts()
    assert found["slope"] == close(wanted["p.calibration_slope"]["estimate"])
    assert found["intercept"] == close(wanted["p.calibration_in_the_large"]["estimate"])
    assert found["observed_over_expected"] == close(wanted["p.observed_over_expected"])
    assert {"z": found["spiegelhalter_z"], "p_value": found["p_value"]} == close(wanted["p.spiegelhalter"])
    assert sqlroc.model_summary(asah, "y", "p")["brier"].item() == close(wanted["p.brier"]["brier"])
    bins = sqlroc.calibration_table(asah, "y", "p", 5, strategy="quantile").select("observed_rate", "mean_score")
    assert bins.to_dict(as_series=False) == close(wanted["p.calibration_quantile_5"])


@pytest.mark.parametrize("score", ["s100b", "wfns"])
def test_isotonic(asah, wanted, score):
    steps, fit = sqlroc.isotonic_calibration(asah, "y", score).rows(), wanted[f"{score}.isotonic"]
    found = [probability for each in fit["score"] for low, high, probability, _ in steps if low <= each <= high]
    assert found == close(fit["probability"])


@pytest.mark.parametrize("score", ["s100b", "ndka", "wfns"])
def test_the_unpaired_test(asah, wanted, score):
    found = sqlroc.compare_groups(asah, "y", score, "gender", "Male", method="delong").row(0, named=True)
    test = wanted[f"unpaired.{score}.Female_vs_Male"]
    assert [found["estimate"], found["reference_estimate"], found["p_value"]] == close([*test["auc"], test["p_value"]])
