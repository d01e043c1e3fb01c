"""An evaluation as terminal tables, JSON or CSV."""

import json

import polars as pl
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from sqlroc.cli import presentation
from sqlroc.cli.evaluation import Evaluation

FORMULA_START = r"^(\s*[=+\-@]|[\t\r])"


def print_text(evaluation: Evaluation, cutoffs: pl.DataFrame) -> None:
    # Text objects keep Rich from reading a user's [red] as markup. A narrow terminal must not cut digits.
    screen, unbounded = Console(), Console(width=10_000)
    if warning := presentation.label_warning(evaluation):
        screen.print(Text(f"{presentation.LABELS_DEPEND}. {warning}\n", style="bold yellow"), soft_wrap=True)
    for table in presentation.tables(evaluation, cutoffs):
        grid = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
        for position, heading in enumerate(table.header):
            grid.add_column(Text(heading), justify="left" if position < table.n_names else "right")
        for row in table.rows:
            grid.add_row(*map(Text, row))
        screen.print(Text(table.title, style="bold"), soft_wrap=True)
        unbounded.print(grid)
        screen.print()
    screen.print(Text(presentation.verdict(evaluation)), soft_wrap=True)
    for note in presentation.notes(evaluation):
        screen.print(Text(note, style="yellow"), soft_wrap=True)


def finite(frame: pl.DataFrame) -> pl.DataFrame:
    """JSON has no infinity, so the threshold that flags nothing becomes null."""
    floats = pl.selectors.float()
    return frame.with_columns(pl.when(floats.is_finite()).then(floats).name.keep())


def as_json(evaluation: Evaluation) -> str:
    return json.dumps(
        {name: finite(rows).to_dicts() for name, rows in evaluation.results.items()}, indent=2, default=str
    )


def as_csv(evaluation: Evaluation) -> str:
    """One table, with the function's name first. Text that a spreadsheet would run gets a leading apostrophe."""
    first = "function_" if "function" in evaluation.request.group_by else "function"
    # As text, whole counts stay whole in a column that also has fractions.
    as_text = pl.selectors.string().str.replace(FORMULA_START, "'$1"), pl.selectors.numeric().cast(pl.String)
    parts = (rows.select(pl.lit(name).alias(first), pl.all()) for name, rows in evaluation.results.items())
    table = pl.concat((rows.with_columns(as_text) for rows in parts), how="diagonal")
    table.columns = pl.Series(table.columns).str.replace(FORMULA_START, "'$1").to_list()
    return table.write_csv()
