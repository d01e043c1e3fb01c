"""Samples by score, which may lack the heavy positives that decide a figure."""

import polars as pl
import pytest
from scipy import stats
from support import assert_same, close, predictions

import sqlroc

# Every flagged row has a label, and 1 in 100 of the others. No positive was drawn among those.
AUDIT = pl.DataFrame({"y": [True] * 57 + [False] * 308, "s": [0.9] * 217 + [0.1] * 148, "w": [1] * 217 + [100] * 148})
# With 200 positives among the others, that would happen about one time in seven.
HIDDEN = 200


def figure(function, kind, frame=AUDIT, **own):
    return getattr(sqlroc, function)(frame, "y", "s", weight="w", weight_kind=kind, **own)


def test_recall_allows_for_positives_that_the_audit_missed():
    assert stats.binom.pmf(0, HIDDEN, 0.01) > 0.1
    sampled, kept = (figure("confusion_ci", kind).filter(metric="recall") for kind in ("sampling", "downsampled"))
    squared_z = stats.norm.ppf(0.975) ** 2
    assert sampled["ci_low"].item() == close(57 / (57 + 100 * squared_z))
    assert kept["ci_low"].item() == close(57 / (57 + squared_z))


@pytest.mark.parametrize(("function", "column"), [("auc_ci", "auc"), ("average_precision_ci", "average_precision")])
def test_areas_allow_for_positives_that_the_audit_missed(function, column):
    whole = pl.concat([AUDIT, pl.DataFrame({"y": [True], "s": [0.1], "w": [HIDDEN]})])
    truth = figure(function, "frequency", whole)[column].item()
    assert figure(function, "sampling")["ci_low"].item() < truth


def test_a_model_does_not_win_by_having_chosen_the_sample():
    """The other model misses 30 of the flagged positives, and may as well flag 30 that were not drawn."""
    frame = AUDIT.with_columns(b=pl.when(pl.int_range(pl.len()) < 30).then(0.1).otherwise("s"))
    for function, column in [("compare_auc", "p_value"), ("swap_set", "p_value_pos")]:
        sampled, kept = (
            figure(function, kind, frame, score_b="b")[column].item() for kind in ("sampling", "downsampled")
        )
        assert kept < 0.001 < 0.2 < sampled


@pytest.mark.parametrize(
    "function", ["auc_ci", "average_precision_ci", "confusion_ci", "calibration_table", "calibration_summary"]
)
def test_a_sample_by_label_hides_nothing(function):
    frame = predictions(n=240).with_columns(w=pl.when("y").then(1.0).otherwise(20.1))
    assert_same(figure(function, "sampling", frame), figure(function, "downsampled", frame))
