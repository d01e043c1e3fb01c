"""One HTML file with an evaluation's tables, charts and threshold slider. It loads nothing from the network."""

import os
from importlib.resources import files
from pathlib import Path

import jinja2
import polars as pl
import vl_convert

from sqlroc.cli import presentation, termination
from sqlroc.cli.evaluation import Evaluation
from sqlroc.cli.report import explorer, slices
from sqlroc.errors import SqlrocError


def check_destination(path: Path, source: Path) -> None:
    if not path.parent.is_dir() or path.is_dir():
        raise SqlrocError(f"cannot write the report to {path}. Name a file in a folder that exists.")
    if path.exists() and (path.suffix.lower() not in (".html", ".htm") or path.resolve() == source.resolve()):
        raise SqlrocError(f"the report would replace {path}. Give it a name of its own that ends in .html.")


def write(path: Path, evaluation: Evaluation, cutoffs: pl.DataFrame) -> list[str]:
    """Names the columns whose values the page shows, as groups or slices."""
    models, *other_tables = presentation.tables(evaluation, cutoffs)
    worst_slices, slice_notes = slices.worst(evaluation)
    data, chart_notes = explorer.data(evaluation, cutoffs)
    template = jinja2.Environment(autoescape=True, trim_blocks=True).from_string(_asset("page.html"))
    page = template.render(
        title=presentation.name(evaluation.request.table or evaluation.request.file.name),
        request=evaluation.request,
        verdict=presentation.verdict(evaluation),
        notes=presentation.notes(evaluation) + chart_notes + slice_notes,
        models=models,
        tables=other_tables + worst_slices,
        data=data,
        style=_asset("page.css"),
        vega=vl_convert.javascript_bundle("window.vegaEmbed = vegaEmbed;").replace("</script", r"<\/script"),
        script=_asset("page.js"),
    )
    partial = path.with_name(f".{path.name}.{os.getpid()}")
    with termination.postponed:
        try:
            partial.write_text(page, encoding="utf-8")
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
    return list(dict.fromkeys([*evaluation.request.group_by, *(row[0] for each in worst_slices for row in each.rows)]))


def _asset(name: str) -> str:
    return files(__name__).joinpath(name).read_text(encoding="utf-8")
