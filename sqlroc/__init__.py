"""Judge a classifier and choose its decision threshold, inside the database."""

import importlib
from types import ModuleType
from typing import TYPE_CHECKING

from sqlroc import expr, metrics
from sqlroc.connections.sessions import connect, register, register_metric
from sqlroc.database.storage import install, uninstall
from sqlroc.database.views import create_views
from sqlroc.engines import to_sql
from sqlroc.errors import SqlrocError
from sqlroc.functions.alarms import model_alarms, score_stability
from sqlroc.functions.areas import auc, average_precision, model_summary, partial_auc
from sqlroc.functions.calibration import calibration_summary, calibration_table, isotonic_calibration
from sqlroc.functions.classes import class_report, confusion_matrix, multiclass_auc
from sqlroc.functions.confusion import confusion_at, threshold_grid, threshold_sweep
from sqlroc.functions.curves import (
    cost_curve,
    cost_ratio_curves,
    decision_curve,
    gains_table,
    pr_points,
    roc_average,
    roc_hull,
    roc_points,
)
from sqlroc.functions.cutoffs import (
    apply_cutoffs,
    best_cutoff,
    compare_cutoffs,
    corner_cutoff,
    min_cost_cutoff,
    review_band,
    share_budget,
    youden_cutoff,
)
from sqlroc.functions.errors import error_slices, misclassified
from sqlroc.functions.estimates import estimate_performance
from sqlroc.functions.monitoring import compare_groups, judge_cutoffs
from sqlroc.functions.planning import labels_needed
from sqlroc.functions.uncertainty import (
    auc_ci,
    average_precision_ci,
    bootstrap_cutoff,
    compare_auc,
    confusion_ci,
    swap_set,
    validate_cutoff,
)

if TYPE_CHECKING:
    from sqlroc import plot
else:

    def __getattr__(name: str) -> ModuleType:
        """Altair is slow to import, so `sqlroc.plot` loads on first use."""
        if name == "plot":
            return importlib.import_module("sqlroc.plot")
        raise AttributeError(f"module 'sqlroc' has no attribute {name!r}")


__all__ = [
    "SqlrocError",
    "apply_cutoffs",
    "auc",
    "auc_ci",
    "average_precision",
    "average_precision_ci",
    "best_cutoff",
    "bootstrap_cutoff",
    "calibration_summary",
    "calibration_table",
    "class_report",
    "compare_auc",
    "compare_cutoffs",
    "compare_groups",
    "confusion_at",
    "confusion_ci",
    "confusion_matrix",
    "connect",
    "corner_cutoff",
    "cost_curve",
    "cost_ratio_curves",
    "create_views",
    "decision_curve",
    "error_slices",
    "estimate_performance",
    "expr",
    "gains_table",
    "install",
    "isotonic_calibration",
    "judge_cutoffs",
    "labels_needed",
    "metrics",
    "min_cost_cutoff",
    "misclassified",
    "model_alarms",
    "model_summary",
    "multiclass_auc",
    "partial_auc",
    "plot",
    "pr_points",
    "register",
    "register_metric",
    "review_band",
    "roc_average",
    "roc_hull",
    "roc_points",
    "score_stability",
    "share_budget",
    "swap_set",
    "threshold_grid",
    "threshold_sweep",
    "to_sql",
    "uninstall",
    "validate_cutoff",
    "youden_cutoff",
]
