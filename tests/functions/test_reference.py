"""The answers of pROC, yardstick and scikit-learn on public data."""

import polars as pl
import pytest
from support import COUNTS, close

import sqlroc

# dataset, prefix of its keys, label, positive, score, rows to keep
CURVES = [
    *(("asah", f"{score}.", "outcome", "Poor", score, {}) for score in ("s100b", "ndka", "wfns")),
    *(("asah", f"s100b.gender={sex}.", "outcome", "Poor", "s100b", {"gender": sex}) for sex in ("Female", "Male")),
    ("two_class_example", "proc.", "truth", "Class1", "Class1", {}),
    ("fawcett", "", "class", "p", "score", {}),
    ("hanley_mcneil", "", "disease", 1, "rating", {}),
]


@pytest.fixture(params=CURVES, ids=lambda curve: curve[0] + " " + curve[1])
def curve(request, reference, expected):
    """A way to call a function on one curve's data, and that curve's expected values."""
    name, prefix, label, positive, score, keep = request.param
    frame = pl.read_csv(reference / f"{name}.csv").filter(True, **keep)
    values = {key.removeprefix(prefix): value for key, value in expected[name].items() if key.startswith(prefix)}
    return lambda function, *own, **more: function(frame, label, score, *own, positive=positive, **more), values


def assert_cutoff(found, optima):
    fewest = min(optima, key=lambda optimum: optimum["tp"] + optimum["fp"])
    wanted = [fewest[key] for key in ["observed_cutoff", *COUNTS, "sensitivity", "specificity"]]
    assert list(found.select("threshold", *COUNTS, "recall", "specificity").row(0)) == close(wanted)


def test_areas(curve):
    call, values = curve
    (auc,) = call(sqlroc.auc)["auc"]
    assert [auc, *call(sqlroc.average_precision)["average_precision"]] == close(
        [values["auc"], values["average_precision"]]
    )
    for key, max_fpr in [("pauc_spec_0.9_1", 0.1), ("pauc_spec_0.8_1", 0.2)]:
        if key in values:
            found = call(sqlroc.partial_auc, max_fpr).select("partial_auc", "standardized").row(0)
            assert found == close((values[key], values[f"{key}_mcclish"]))


def test_cutoffs_and_points(curve):
    call, values = curve
    assert_cutoff(call(sqlroc.youden_cutoff), values["best_youden"])
    assert_cutoff(call(sqlroc.corner_cutoff), values["best_closest_topleft"])
    if optima := values.get("best_youden_cost3_prev0.2"):
        n_pos, n_neg = call(sqlroc.auc).select("n_pos", "n_neg").row(0)
        assert_cutoff(call(sqlroc.min_cost_cutoff, 0.8 / n_neg, 3 * 0.2 / n_pos), optima)
    if "curve" in values:
        assert call(sqlroc.roc_points).select(COUNTS).rows() == [
            tuple(point[name] for name in COUNTS) for point in values["curve"][::-1]
        ]


def test_delong(curve):
    call, values = curve
    se, *interval = call(sqlroc.auc_ci, method="delong").select("se", "ci_low", "ci_high").row(0)
    assert [se**2, *interval] == close([values["delong_var"], *values["delong_ci95"]])
    assert list(call(sqlroc.model_summary, method="delong").select("auc_ci_low", "auc_ci_high").row(0)) == close(
        values["delong_ci95"]
    )
    if "delong_ci90" in values:
        assert list(call(sqlroc.auc_ci, 0.9, method="delong").select("ci_low", "ci_high").row(0)) == close(
            values["delong_ci90"]
        )


@pytest.mark.parametrize("pair", ["wfns_vs_s100b", "wfns_vs_ndka", "ndka_vs_s100b", "wfns_vs_wfns"])
def test_paired(reference, expected, pair):
    found = sqlroc.compare_auc(reference / "asah.csv", "outcome", *pair.split("_vs_"), positive="Poor", method="delong")
    wanted = expected["asah"][f"paired.{pair}"]
    assert list(found.select("z", "p_value", "ci_low", "ci_high").row(0)) == close(
        [wanted[key] for key in ("z", "p", "diff_lo", "diff_hi")]
    )


def test_counts_as_weights(reference, expected):
    found = sqlroc.auc_ci(
        reference / "hanley_mcneil_counts.csv", "disease", "rating", weight="n", weight_kind="frequency"
    )
    assert [found["auc"][0], found["se"][0] ** 2] == close(
        [expected["hanley_mcneil"][key] for key in ("auc", "delong_var")]
    )


def test_yardstick_two_classes(reference, expected):
    (found,) = sqlroc.confusion_at(reference / "two_class_example.csv", "truth", "Class1", positive="Class1").to_dicts()
    wanted = expected["two_class_example"]
    assert {name: found[name] for name in COUNTS} == wanted["confusion"]
    names = {
        "accuracy": "accuracy",
        "kappa": "kap",
        "recall": "sens",
        "specificity": "spec",
        "precision": "ppv",
        "npv": "npv",
    }
    names |= {"f1": "f_meas", "mcc": "mcc", "balanced_accuracy": "bal_accuracy", "youden_j": "j_index"}
    assert [found[name] for name in names] == close([wanted[key] for key in names.values()])


def test_yardstick_many_classes(reference, expected):
    frame, wanted, classes = pl.read_csv(reference / "hpc_cv.csv"), expected["hpc_cv"], ["VF", "F", "M", "L"]
    cells = sqlroc.confusion_matrix(frame, "obs", "pred").select("actual", "predicted", "n").rows()
    assert cells == sorted((cell["obs"], cell["pred"], cell["n"]) for cell in wanted["confusion"])
    report = sqlroc.class_report(frame, "obs", "pred")
    overall, by_fold = (sqlroc.multiclass_auc(frame, "obs", classes, group_by=groups) for groups in ([], "Resample"))
    for ours, theirs in [("macro", "macro"), ("weighted", "macro_weighted"), ("micro", "micro")]:
        found = report.filter(average=ours).select("precision", "recall", "f1", "accuracy").row(0)
        assert list(found) == close(
            [*(wanted[f"{key}.{theirs}"] for key in ("precision", "recall", "f_meas")), wanted["accuracy"]]
        )
    for ours, theirs in [("macro", "macro"), ("weighted", "macro_weighted"), ("hand_till", "hand_till")]:
        assert [*overall[ours], *by_fold[ours]] == close(
            [wanted[f"roc_auc.{theirs}"], *wanted[f"roc_auc.{theirs}.by_fold"]]
        )
    late = sqlroc.multiclass_auc(frame.filter(pl.col("Resample") >= "Fold06"), "obs", classes)
    assert late["hand_till"].item() == close(wanted["roc_auc.hand_till.folds_6_to_10"])
    each = {name: sqlroc.model_summary(frame, pl.col("obs") == name, name).row(0, named=True) for name in classes}
    assert {name: row["auc"] for name, row in each.items()} == close(wanted["roc_auc.one_vs_rest"])
    assert sum(row["average_precision"] for row in each.values()) / 4 == close(wanted["average_precision.macro"])
