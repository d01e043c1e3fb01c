"""One HTML file with an evaluation's tables, charts and threshold slider. It loads nothing from the network."""

import os
from dataclasses import replace
from importlib.resources import files
from pathlib import Path
from typing import Any

import jinja2
import polars as pl
import vl_convert

from sqlroc.cli import presentation, termination
from sqlroc.cli.evaluation import Evaluation
from sqlroc.cli.report import explorer, headline, slices
from sqlroc.cli.request import PERIOD
from sqlroc.errors import SqlrocError

TRENDS = [("model_summary", "auc"), ("score_stability", "psi"), ("compare_groups", "auc")]
ESTIMATED = ["auc", "recall", "total_cost"]  # charted in place of the labelled rows' figures


def check_destination(path: Path, source: Path) -> None:
    if not path.parent.is_dir() or path.is_dir():
        raise SqlrocError(f"cannot write the report to {path}. Name a file in a folder that exists.")
    if path.exists() and (path.suffix.lower() not in (".html", ".htm") or path.resolve() == source.resolve()):
        raise SqlrocError(f"the report would replace {path}. Give it a name of its own that ends in .html.")


def write(path: Path, evaluation: Evaluation, cutoffs: pl.DataFrame, failures: list[str]) -> list[str]:
    """`failures` are the requirements that were not met. Names the columns whose values the page shows."""
    request, overall = evaluation.request, evaluation.overall()
    overall_cutoffs = overall.cutoffs() if request.group_by else cutoffs
    warning = presentation.label_warning(evaluation) or presentation.label_warning(overall)
    chosen = None if warning else headline.recommend(overall, overall_cutoffs)
    tables, curves = presentation.tables(evaluation, cutoffs), explorer.curves(evaluation, cutoffs)
    notes = headline.cautions(evaluation, overall, chosen) + presentation.notes(evaluation)
    notes += _left_out(evaluation, len(curves))
    if request.group_by:
        pooled = presentation.tables(overall, overall_cutoffs)
        pooled = [replace(table, title=f"Overall: {table.title[0].lower()}{table.title[1:]}") for table in pooled]
        # Pooled estimates would hide which groups have no labels, so the groups' own come first.
        n_leading = int(evaluation.labels_depend_on_score)
        tables = tables[:n_leading] + pooled + tables[n_leading:]
        curves = explorer.curves(overall, overall_cutoffs, ending=", overall") + curves
    worst_slices, slice_notes = slices.worst(overall, chosen)
    trends, trend_notes = _trends(evaluation)
    has_constant_costs = explorer.has_constant_costs(evaluation)
    followed = next((at for at, curve in enumerate(curves) if chosen and curve["score"] == chosen.score), None)
    idle_cost = None if followed is None else curves[followed]["idleCost"]
    data = {
        "curves": curves,
        "first": followed or 0,
        "costs": list(request.costs.values()) if has_constant_costs else None,
        "trends": trends,
    }
    template = jinja2.Environment(autoescape=True, trim_blocks=True).from_string(_asset("page.html"))
    page = template.render(
        title=presentation.name(request.table or request.file.name),
        request=request,
        decision=f"{presentation.LABELS_DEPEND}." if warning else headline.decision(overall, chosen),
        outcome_seen=headline.outcome_seen(overall, chosen),
        warning=warning,
        reference=request.reference and presentation.reference(evaluation),
        has_estimates=evaluation.labels_depend_on_score,
        lacks_labels=evaluation.labelling is not None,
        assumptions=headline.assumptions(evaluation, cutoffs, chosen, idle_cost),
        verdicts=dict.fromkeys(map(presentation.verdict, (overall, evaluation))),
        failures=failures,
        notes=notes + slice_notes + trend_notes,
        tables=[tables[0], *worst_slices, *tables[1:]],
        data=data,
        style=_asset("page.css"),
        vega=vl_convert.javascript_bundle("window.vegaEmbed = vegaEmbed;").replace("</script", r"<\/script"),
        script="".join(map(_asset, ("figures.js", "charts.js", "page.js"))),
    )
    partial = path.with_name(f".{path.name}.{os.getpid()}")
    with termination.postponed:
        try:
            partial.write_text(page, encoding="utf-8")
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
    return list(dict.fromkeys([*evaluation.request.group_by, *(row[0] for each in worst_slices for row in each.rows)]))


def _left_out(evaluation: Evaluation, n_shown: int) -> list[str]:
    n_curves = (evaluation.results["model_summary"]["n"] > 0).sum()
    which = "those that may be reversed, and then the largest"
    return [f"The charts have {n_shown} of the {n_curves:,} curves: {which}."] * (n_shown < n_curves)


def _trends(evaluation: Evaluation) -> tuple[list[dict[str, Any]], list[str]]:
    """Charts of the figures by period, or a note on why not."""
    if not evaluation.request.period:
        return [], []
    from sqlroc import plot  # Altair is slow to import.

    results, request = evaluation.results, evaluation.request
    model = [pl.lit(request.scores[0]).alias("sqlroc_model")] * (len(request.scores) == 1)
    trends = TRENDS
    if evaluation.labels_depend_on_score:
        # A line that rests on the reference would look steady whatever the model does.
        estimates = results["estimate_performance"].filter(basis="labels")
        results = results | {"estimates": estimates}
        trends = [("estimates", each) for each in ESTIMATED if each in estimates["metric"]]
        trends.append(("score_stability", "psi"))
    try:
        charts = [
            plot.over_time(results[function].select(*model, pl.all()), figure, time=PERIOD)
            for function, figure in trends
            if function in results and not results[function].is_empty()
        ]
    except SqlrocError:
        return [], ["There are too many periods and groups to chart over time. The tables have their figures."]
    return [chart.properties(width="container", height=220).to_dict(validate=False) for chart in charts], []


def _asset(name: str) -> str:
    return files(__name__).joinpath(name).read_text(encoding="utf-8")
