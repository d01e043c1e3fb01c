"""The `sqlroc` command."""

import io
import signal
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Annotated, Any, Literal

import duckdb
import typer
from rich.console import Console
from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn
from typer.core import TyperCommand, TyperOption

import sqlroc
from sqlroc import interrupts
from sqlroc.catalog import macros, periods
from sqlroc.catalog.names import listing
from sqlroc.cli import evaluation, formats, requirements, termination
from sqlroc.cli.request import Request
from sqlroc.cli.values import column_and_unit, name_and_value, number_or_column
from sqlroc.database.storage import opens_in_duckdb_1_4
from sqlroc.errors import SqlrocError

app = typer.Typer(help=sqlroc.__doc__, no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)


class Command(TyperCommand):
    """Refuses a second value for an option that takes one. Typer would keep the last and drop the others."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        *_, given = self.make_parser(ctx).parse_args(list(args))
        for each in given:
            if isinstance(each, TyperOption) and not (each.multiple or each.is_flag) and given.count(each) > 1:
                raise SqlrocError(f"{' or '.join(each.opts)} takes one value, but is repeated. Give it once.")
        return super().parse_args(ctx, args)


def option(description: str, *names: str, metavar: str = "COL") -> Any:
    return typer.Option(*names, help=description, metavar=metavar, show_default=False)


Database = Annotated[Path, typer.Argument(help="A DuckDB database file.", metavar="DB")]
Label = Annotated[str, option("The column of true outcomes.")]
Positive = Annotated[
    list[str] | None, option("A positive label, unless labels are true/false, yes/no or 1/0.", metavar="VALUE")
]
Negative = Annotated[
    list[str] | None, option("A label that counts as negative. Repeat it for several.", metavar="VALUE")
]
GroupBy = Annotated[list[str] | None, option("Judge each value of this column apart. Repeat it for several.")]
Weight = Annotated[str | None, option("The column of row weights.")]
WeightKind = Annotated[
    Literal["frequency", "sampling", "downsampled"] | None,
    typer.Option(help="Whether a weight counts repeated rows, or one row stands for many. Intervals need it."),
]
Threshold = Annotated[float | None, option("The threshold to judge; 0.5 for probabilities.", metavar="NUMBER")]
CostFp = Annotated[str | None, option("The cost of a false positive.", metavar="NUMBER|COL")]
CostFn = Annotated[str | None, option("The cost of a false negative.", metavar="NUMBER|COL")]
Period = Annotated[str | None, option("Group by day, week, month, quarter or year.", metavar="COL:UNIT")]
Reference = Annotated[
    str | None,
    option("What to compare the other periods with: one, such as 2026-01, or 2026-01..2026-06.", metavar="PERIODS"),
]
TimeZone = Annotated[
    str | None, option("Where periods begin for times in UTC, such as Europe/Berlin; UTC by default.", metavar="ZONE")
]
Lower = Annotated[bool, typer.Option("--lower-is-positive", help="Low scores mean positive.")]


def print_for_programs(text: str) -> None:
    """In UTF-8 and with line ends unchanged, whatever the locale, so that a pipe or a file loses nothing."""
    if isinstance(sys.stdout, io.TextIOWrapper) and not sys.stdout.isatty():
        sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape", newline="\n")
    print(text)


@contextmanager
def progress() -> Iterator[Callable[[str], None]]:
    """Shows the current step and the time taken, on a terminal only."""
    console = Console(stderr=True)
    spinner = SpinnerColumn("line" if console.options.ascii_only else "dots")
    columns = spinner, TextColumn("{task.description}"), TimeElapsedColumn()
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as display:
        task = display.add_task("working")
        yield lambda step: display.update(task, description=step)


@app.command(cls=Command)
def evaluate(
    file: Annotated[
        Path, typer.Argument(help="Text, Parquet, JSON, xlsx or DuckDB; a folder or a pattern.", metavar="FILE")
    ],
    label: Label,
    score: Annotated[list[str], option("A column of scores. Repeat it to compare models.")],
    table: Annotated[str | None, option("The table of a database, or the sheet of a workbook.", metavar="NAME")] = None,
    encoding: Annotated[str | None, option("A text file's encoding, in place of a guess.", metavar="NAME")] = None,
    positive: Positive = None,
    negative: Negative = None,
    group_by: GroupBy = None,
    period: Period = None,
    reference: Reference = None,
    time_zone: TimeZone = None,
    weight: Weight = None,
    weight_kind: WeightKind = None,
    cluster: Annotated[str | None, option("The customer or patient, where one has several rows.")] = None,
    lower_is_positive: Annotated[list[str] | None, option("A score whose low values mean positive.")] = None,
    threshold: Threshold = None,
    cost_fp: CostFp = None,
    cost_fn: CostFn = None,
    require: Annotated[
        list[str] | None,
        option(
            "Exit with status 3 unless this holds in every group: a limit, or no-alarm. Repeat it for several.",
            metavar="'auc>=0.8'",
        ),
    ] = None,
    output: Annotated[Literal["text", "json", "csv"], typer.Option("--format", help="What to print.")] = "text",
    html: Annotated[Path | None, option("Also write a report that works offline.", metavar="OUT")] = None,
    slice_by: Annotated[
        list[str] | None, option("A column for the report's worst slices. Repeat it for several.")
    ] = None,
) -> None:
    """Judge the models in a file, and choose their cutoffs."""
    request = Request(
        file, label, score, table, positive or [], negative or [], group_by or [], weight, weight_kind,
        lower_is_positive or [], threshold, number_or_column(cost_fp), number_or_column(cost_fn), slice_by or [],
        column_and_unit(period), reference, encoding, time_zone, cluster,
    )  # fmt: skip
    gates = [requirements.parse(text, request) for text in require or []]
    if slice_by and not html:
        raise SqlrocError("--slice-by is for the report. Add --html report.html.")
    if html:
        from sqlroc.cli import report  # Its libraries are slow to import.

        report.check_destination(html, file)
    with progress() as on_step, evaluation.evaluate(request, on_step=on_step) as found:
        cutoffs = found.cutoffs() if html or output == "text" else None
        failures = requirements.unmet(gates, found)
        if html and cutoffs is not None:
            shown_columns = report.write(html, found, cutoffs, failures)
    if output == "text" and cutoffs is not None:
        formats.print_text(found, cutoffs)
    else:
        print_for_programs(formats.as_json(found) if output == "json" else formats.as_csv(found).rstrip("\n"))
    if html:
        disclosure = f" It shows values of {listing(shown_columns)}." if shown_columns else ""
        hint = "" if slice_by else " To see where the model goes most wrong, add --slice-by COL."
        print(f"Wrote {html}.{disclosure}{hint}", file=sys.stderr)
    if failures:
        print(*failures, sep="\n", file=sys.stderr)
        raise typer.Exit(requirements.UNMET)


@app.command(cls=Command)
def install(database: Database) -> None:
    """Store the macros in a database, for clients without Python. Repeat it to upgrade."""
    sqlroc.install(database)
    print(f"Installed the macros in {database}")


@app.command(cls=Command)
def uninstall(
    database: Database,
    force: Annotated[
        bool, typer.Option("--force", help="Go ahead though views call the macros; drops sqlroc's views.")
    ] = False,
) -> None:
    """Remove the macros from a database."""
    broken = sqlroc.uninstall(database, force=force)
    print(f"Removed the macros from {database}" + (f"\nThese no longer work: {', '.join(broken)}" if broken else ""))


@app.command(cls=Command)
def views(
    database: Database,
    table: Annotated[str, typer.Argument(help="The table or view of predictions.", metavar="TABLE")],
    label: Label,
    score: Annotated[str, option("The column of scores. For several models, stack them and group by model.")],
    prefix: Annotated[
        str | None, option("How the views' names begin; by default with the table's.", metavar="NAME")
    ] = None,
    positive: Positive = None,
    negative: Negative = None,
    group_by: GroupBy = None,
    period: Period = None,
    reference: Reference = None,
    time_zone: TimeZone = None,
    cutoffs: Annotated[str | None, option("A table of deployed cutoffs to judge rows at.", metavar="TABLE")] = None,
    weight: Weight = None,
    weight_kind: WeightKind = None,
    lower_is_positive: Lower = False,
    threshold: Threshold = None,
    cost_fp: CostFp = None,
    cost_fn: CostFn = None,
    materialize: Annotated[
        bool, typer.Option("--materialize", help="Store tables, not views. Repeat it to refresh.")
    ] = False,
    replace: Annotated[
        bool, typer.Option("--replace", help="Replace views that were made from another table.")
    ] = False,
) -> None:
    """Create views for a BI tool: summary, curves, cutoffs, costs and errors."""
    with progress():
        names = sqlroc.create_views(
            database, table, label, score, prefix=prefix, positive=positive, negative=negative,
            group_by=group_by or (),
            period=column_and_unit(period), weight=weight, weight_kind=weight_kind, lower_is_positive=lower_is_positive,
            threshold=threshold, cost_fp=number_or_column(cost_fp), cost_fn=number_or_column(cost_fn),
            cutoffs=cutoffs, reference=reference, time_zone=time_zone, materialize=materialize, replace=replace,
        )  # fmt: skip
    print(f"Created {'tables' if materialize else 'views'} in {database}:", *names, sep="\n  ")
    if period:
        print(f"Times with a zone count in {periods.zone_named(time_zone, column_and_unit(period))}.")
    if not opens_in_duckdb_1_4(database):
        print(
            f"Note: {database} has a file format too new for DuckDB 1.4, which many BI drivers use. "
            "docs/bi.md shows how to convert it."
        )


@app.command(cls=Command)
def sql(
    function: Annotated[str | None, typer.Argument(help="A function, or 'views'.", metavar="[FUNCTION]")] = None,
    table: Annotated[str | None, typer.Argument(help="The table, as name or schema.name.", metavar="[TABLE]")] = None,
    label: Annotated[str | None, option("The column of true outcomes.", "--label", "--actual")] = None,
    score: Annotated[
        list[str] | None,
        option("The column of scores. Repeat it for a function that takes several.", "--score", "--predicted"),
    ] = None,
    dialect: Annotated[
        str, option("duckdb (the default), postgres, spark, trino or bigquery.", metavar="NAME")
    ] = "duckdb",
    positive: Positive = None,
    negative: Negative = None,
    group_by: GroupBy = None,
    weight: Weight = None,
    weight_kind: WeightKind = None,
    lower_is_positive: Lower = False,
    threshold: Threshold = None,
    cost_fp: CostFp = None,
    cost_fn: CostFn = None,
    argument: Annotated[
        list[str] | None, option("Any other argument, such as max_points=100.", "--set", metavar="NAME=VALUE")
    ] = None,
) -> None:
    """Print the script that creates the macros or, given a function, one standalone query."""
    if function is None:
        if dialect != "duckdb":
            raise SqlrocError("the macros are for DuckDB. For another engine name a function: sqlroc sql auc TABLE ...")
        print_for_programs(macros.script())
        return
    if table is None or not (label or score or argument):
        raise SqlrocError(f"a query needs a table and its columns: sqlroc sql {function} TABLE --label COL --score COL")
    given: dict[str, Any] = {
        "positive": positive, "negative": negative, "group_by": group_by, "weight": weight, "weight_kind": weight_kind,
        "lower_is_positive": lower_is_positive or None, "threshold": threshold,
        "cost_fp": number_or_column(cost_fp), "cost_fn": number_or_column(cost_fn),
    }  # fmt: skip
    arguments = {name: value for name, value in given.items() if value is not None}
    for name, value in map(name_and_value, argument or []):
        if name in ("label", "score", "dialect", "source", "function"):
            raise SqlrocError(f"{name} cannot be given with --set. `sqlroc sql --help` shows where it goes.")
        if name in arguments:
            raise SqlrocError(f"{name} takes one value, but is given twice. Give it once.")
        arguments[name] = value
    scores = score[0] if score and len(score) == 1 else score
    print_for_programs(sqlroc.to_sql(function, table, label, scores, dialect=dialect, **arguments) + ";")


def stop(*_: object) -> None:
    interrupts.interrupt()
    raise KeyboardInterrupt


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # for characters that the console lacks
    warnings.formatwarning = lambda message, *_, **__: f"sqlroc: {message}\n"
    signal.signal(signal.SIGINT, stop)
    try:
        with termination.clean_endings() if sys.argv[1:2] == ["evaluate"] else nullcontext():
            app()
    except SqlrocError as error:
        sys.exit(str(error))
    except (duckdb.InterruptException, RuntimeError) as error:
        if "interrupt" not in str(error).lower():
            raise
        sys.exit(130)
