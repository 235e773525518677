"""The ``lagwise`` command. The library is imported only once there is work, so help is instant."""

from __future__ import annotations

import atexit
import contextlib
import gc
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import lagwise as lw
from lagwise._cli import flags, streams
from lagwise._report.wording import printable

if TYPE_CHECKING:
    from lagwise._cli.job import Job

_INTERRUPTED = 130


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command and return its exit status. Any fault of the input is one line."""
    # Most objects live until the command ends, so looking for garbage is mostly wasted time.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    try:
        return int(commands.main(arguments, "lagwise", standalone_mode=False) or 0)
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        return error.exit_code
    except click.ClickException as error:
        message, status = error.format_message(), error.exit_code
    except click.Abort, KeyboardInterrupt:
        return _INTERRUPTED
    except MemoryError:
        message, status = "there is not enough memory: try a smaller file, or fewer --steps", 1
    except OSError as error:
        message, status = f"cannot write the output: {error.strerror or error}", 1
    except lw.InputError as error:
        message, status = str(error), 1
    streams.tell([message], prefix="lagwise: error: ")
    return status


def _load(options: dict[str, Any], output: str | None, save: str | None = None) -> Job:
    """Check the paths to write, and then read the input."""
    from lagwise._cli.job import load
    from lagwise._input.files import check_outputs

    if save is not None and save in streams.STANDARD_OUTPUT:
        raise lw.InputError("cannot save a model to standard output: name a file")
    files = [str(path) for path in (output, save) if path not in streams.STANDARD_OUTPUT]
    check_outputs(options["file"], *files)
    return load(**options)


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(lw.__version__, message="%(prog)s %(version)s")
def commands() -> None:
    """Box-Jenkins analysis of the time series in a CSV, Excel or Parquet file.

    The time and value columns are found without help. Results go to standard output, and notes to
    standard error. A FILE of - is standard input.

    \b
    lagwise report --example airline
    lagwise forecast sales.xlsx --steps 6
    lagwise forecast shops.csv --id shop -o forecasts.csv
    """


@commands.command()
@flags.together(flags.STEPS, flags.PERIOD, flags.LEVEL, flags.OUTPUT, flags.EXOG)
@flags.together(flags.HIERARCHY, flags.INPUT)
def report(steps: int | None, level: Any, output: str | None, **options: Any) -> None:
    """Write the whole study as one HTML file.

    It is named after FILE, in the current folder, unless -o says otherwise. With --exog, the file
    ends in rows that have the regressors but no value.
    """
    from lagwise._report.overview import overview_page
    from lagwise._report.report import series_page

    if output is None:
        name = "stdin" if options["file"] == "-" else options["file"] or options["example"]
        output = streams.report_name(Path(str(name)).stem[:50])
    job = _load(options, output)
    make_page = series_page if job.id is None else overview_page
    steps = job.steps(steps)
    page = make_page(job, steps, job.period, level, job.ahead(steps))
    streams.write(page.html(), output)
    streams.tell([*page.problems, *page.answer, *page.remarks.values()])
    if output != "-":
        click.echo(printable(output))


@commands.command()
@flags.together(flags.STEPS, flags.PERIOD, flags.LEVEL, flags.OUTPUT, flags.SAVE)
@flags.together(flags.MODEL, flags.INPUT)
@click.option("--keep-outliers", is_flag=True, help="Let the ensemble take the data as they are.")
@flags.together(flags.PARAMETERS, flags.VIEWS, flags.HIERARCHY)
def forecast(
    steps: int | None,
    level: Any,
    output: str | None,
    save: str | None,
    keep_outliers: bool,
    parameters: str | None,
    total: str | None,
    cumulative: bool,
    components: bool,
    **options: Any,
) -> None:
    """Forecast, as CSV: time, point, then the bounds.

    An ensemble of small models forecasts, unless --order, --transform, --constant or --parameters
    asks for one model. With --exog, the file ends in rows that have the regressors but no value.
    """
    job = _load(options, output, save)
    steps = job.steps(steps)
    future = job.ahead(steps)
    if job.uses_ensemble and parameters is None:
        result = job.call(
            "forecast",
            steps,
            period=job.period,
            level=level,
            future_exog=future,
            outliers=not keep_outliers,
        )
    else:
        model, parameters = job.fit(), parameters or "estimated"
        result = model.forecast(steps, level=level, future_exog=future, parameters=parameters)
    if total is not None:
        result = result.total(int(total) if total.isdecimal() else total or None)
    result = result.cumulative() if cumulative else result
    job.announce(result, *[f"Forecast from {result.model}."] * (job.id is None))
    if save is not None:
        result.model.save(save)
    streams.write_table(job.table(result, result.components() if components else None), output)


@commands.command()
@flags.together(flags.PERIOD, flags.OUTPUT, flags.SAVE, flags.MODEL, flags.INPUT)
def fit(output: str | None, save: str | None, **options: Any) -> None:
    """Fit one ARIMA model; show its estimates and diagnostics.

    Without --order, the best model is chosen. Many series give CSV, with a row for each.
    """
    if save is None and output is not None and output.lower().endswith(".json"):
        output, save = None, output
    job = _load(options, output, save)
    model = job.fit()
    job.announce(model, notes=False)  # the summary has them
    if save is not None:
        model.save(save)
    if job.id is not None:
        streams.write_table(job.table(model).dropna(axis=1, how="all"), output)
        return
    parts = [model.summary()]
    with contextlib.suppress(lw.InputError):  # an exact or tiny fit leaves nothing to test
        parts.append(model.diagnose())
    streams.write(printable("\n\n".join(map(repr, parts))) + "\n", output)


@commands.command()
@flags.STEPS
@flags.count("--folds", "The number of past origins. By default 5, or fewer for a short series.")
@flags.count("--stride", "The distance between origins. By default the steps.")
@flags.count("--window", "Train on this many last rows, instead of on all.")
@click.option("--refit/--no-refit", default=True, help="Estimate on every fold, or on the first.")
@click.option("--forecasts", is_flag=True, help="Write every forecast instead of the scores.")
@flags.together(flags.PERIOD, flags.LEVEL, flags.OUTPUT, flags.MODEL, flags.HIERARCHY, flags.INPUT)
def backtest(
    steps: int | None, folds: int | None, forecasts: bool, output: str | None, **options: Any
) -> None:
    """Score past forecasts beside naive baselines, as CSV.

    Each fold is forecast from its own past alone: by the ensemble, or by the model of --order.
    """
    from lagwise._report.dataset import default_folds, default_steps

    plan = {name: options.pop(name) for name in ("stride", "window", "refit", "level")}
    job = _load(options, output)
    typical = job.typical()
    steps = default_steps(typical) if steps is None else steps
    folds = default_folds(len(typical.values), steps) if folds is None else folds
    plan |= {"model": job.backtest_model(), "period": job.period}
    result = job.call("backtest", steps, folds=folds, **plan)
    job.announce(result, f"Folds: {folds:,}. Steps in each: {steps:,}.", result.verdict)
    scores = result.scores.rename_axis("method").reset_index()
    streams.write_table(job.table(result) if forecasts else scores, output)


@commands.command()
@click.option(
    "--threshold",
    type=float,
    metavar="Z",
    help="The least score that counts, in standard errors. By default it grows with the length.",
)
@flags.together(flags.PERIOD, flags.OUTPUT, flags.EXOG, flags.INPUT)
def anomalies(threshold: float | None, output: str | None, **options: Any) -> None:
    """List spikes, level shifts and temporary changes, as CSV."""
    job = _load(options, output)
    result = job.call("find_anomalies", period=job.period, threshold=threshold)
    table = job.table(result)
    job.announce(result, f"Anomalies found: {len(table):,}.")
    streams.write_table(table, output)
