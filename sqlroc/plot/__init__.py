"""Altair charts of sqlroc's results. The leading columns of a result, its models and groups, give the colours."""

from sqlroc.plot.charts import calibration, confusion, cost, decision, gains, pr, roc, sweep
from sqlroc.plot.trends import over_time

__all__ = ["calibration", "confusion", "cost", "decision", "gains", "over_time", "pr", "roc", "sweep"]
