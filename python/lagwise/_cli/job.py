"""The data and the model that a command's options name."""

import sys
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import click

import lagwise as lw
from lagwise._cli.holiday_files import holidays_named
from lagwise._cli.streams import tell
from lagwise._read.series import many_series, one_series
from lagwise._read.table import Options
from lagwise._report.dataset import Dataset

#: The options that only a model of a given order has.
_WITH_ORDER = ("seasonal_order", "event", "transfer", "fixed", "method")


@dataclass(frozen=True)
class Job(Dataset):
    """A dataset, with the options of its model."""

    period: Any = "auto"
    order: Any = None
    seasonal_order: Any = None
    transform: Any = None
    constant: bool | None = None
    event: Any = None
    transfer: Any = None
    fixed: Any = None
    method: str | None = None

    @property
    def uses_ensemble(self) -> bool:
        return self.order is None and self.transform is None and self.constant is None

    @property
    def delay(self) -> int:
        names = [] if self.exog is None else map(str, self.exog)
        return min(((self.transfer or {}).get(x, lw.Transfer()).delay for x in names), default=0)

    def fit(self) -> Any:
        """The model of the given order, or else the best one."""
        options = {"transform": self.transform, "constant": self.constant}
        seasonal, period = self.seasonal_order, self.period
        if self.order is None:
            return self.call("auto_arima", period=period, **options)
        if isinstance(seasonal, tuple) and len(seasonal) == 3:
            season = round((self.typical().periods or (1,))[0]) if period == "auto" else period
            seasonal = (*seasonal, season)
        options |= {"events": self.event, "transfer": self.transfer, "fixed": self.fixed}
        return self.call("fit", self.order, seasonal, method=self.method or "ml", **options)

    def backtest_model(self) -> Any:
        """The `model` that a backtest takes for these options."""
        if self.uses_ensemble:
            return None
        if self.order is None:
            options = {"transform": self.transform, "constant": self.constant, **self.dates}
            return partial(lw.auto_arima, period=self.period, **options)
        model = self.fit()
        if self.id is None:
            return model
        self.problems(model)
        return model[next(iter(model))]

    def announce(self, result: Any, *closing: str, notes: bool = True) -> None:
        """Say what was read and assumed, and which of many series failed."""
        if self.id is None:
            remarks = list(result.notes) if notes else []
        else:
            remarks = [*_common_notes(result), *self.problems(result)]
        tell([*self.data.attrs.get("notes", ()), *remarks, *closing])

    def table(self, result: Any, table: Any = None) -> Any:
        """A table of a result, with the times in a column that is named alike for all."""
        table = result.to_frame() if table is None else table
        if self.id is None:
            return table if "time" in table else table.rename_axis("time").reset_index()
        if self.hierarchy is None and self.parts.shape[1] > 1:
            apart = {name: f"{name} (id)" for name in [*table, "id", "time"]}
            table = table.join(self.parts.rename(columns=apart), on="unique_id")
        name = "id" if self.id in [*table.columns[1:], "time"] else self.id
        return table.rename(columns={"unique_id": name, "ds": "time"})


def _common_notes(result: Any) -> list[str]:
    """What was assumed most often, in the first few of many series."""
    keys = list(islice(result, 20))
    counts = Counter(note for key in keys for note in result[key].notes)
    among = f"the first {len(keys)}" if len(keys) < len(result) else len(keys)
    return [f"In {count} of {among} series: {note}" for note, count in counts.most_common(5)]


def load(file: str | None, example: str | None, gaps: Any, freq: Any, **given: Any) -> Job:
    """Read what the options name. Those that are fields of `Job` are not for the reader."""
    if (file is None) == (example is None):
        raise click.UsageError("give either a FILE, - for standard input, or --example airline")
    names = ("threads", "period", "order", "transform", "constant", *_WITH_ORDER)
    own = {name: given.pop(name, None) for name in names}
    own["holidays"] = holidays_named(given.pop("holidays", ()), given.get("dayfirst"))
    for name in _WITH_ORDER:
        if own["order"] is None and own[name] is not None:
            flag = name.replace("_", "-")
            raise click.UsageError(f"--{flag} needs --order, such as --order 0,1,1")
    levels = given.pop("hierarchy", ())
    options = _reader_options(given)
    if levels and ("id" not in options or "series" in options):
        raise click.UsageError("--hierarchy needs the --id columns, and no --series")
    job: Callable[..., Job] = partial(Job, dates={"gaps": gaps, "freq": freq}, **own)
    if file is None:
        if options:
            flag = next(iter(options)).replace("_", "-")
            raise click.UsageError(f"--{flag} is for a FILE, not for --example")
        return job(lw.datasets.load(str(example)), source=str(example))
    path, source = (sys.stdin.buffer, "stdin") if file == "-" else (file, Path(file).name)
    job = partial(job, source=source)
    if options.pop("panel", False) or ("id" in options and "series" not in options):
        if "series" in options:
            raise click.UsageError("--series takes one series and --panel all: give one of them")
        return _panel_job(
            job, Options(path=path, freq=freq, skip_bad_series=True, **options), levels
        )
    if isinstance(options.get("value"), tuple):
        raise click.UsageError("several --value columns are several series: add --panel")
    y, exog = one_series(Options(path=path, freq=freq, **options))
    ahead = y.bfill().isna()
    return job(y) if exog.empty else job(y[~ahead], exog=exog[~ahead], future=exog[ahead])


def _panel_job(job: Callable[..., Job], options: Options, levels: tuple[str, ...]) -> Job:
    table, unread, id_parts = many_series(options)
    parts = id_parts()
    if table["ds"].dtype.kind == "f":  # no calendar has fractions
        table["ds"] = table.groupby("unique_id").cumcount()
        table.attrs["notes"] += ("The times have fractions, so the rows are counted from 0.",)
    exog, future = list(table.columns[3:]) or None, None
    if exog:
        values = table.groupby("unique_id")["y"]
        ahead = values.bfill().isna() & values.ffill().notna()
        table, future = table[~ahead], table[ahead]
    id = options.id if isinstance(options.id, str) else "id"
    job = partial(job, table, exog=exog, future=future, id=id, unread=list(unread.items()))
    if not levels:
        return job(parts=parts)
    if unread:
        raise lw.InputError(
            "series {!r} is part of the sums, but {}".format(*next(iter(unread.items())))
        )
    own = {x.casefold(): f"{x} (id)" if x in [*table, "time"] else x for x in map(str, parts)}
    split = [
        [x] if x.casefold() in own else filter(None, map(str.strip, x.split(","))) for x in levels
    ]
    hierarchy = [[own.get(name.casefold(), name) for name in level] for level in split]
    return job(parts=parts.set_axis(list(own.values()), axis=1), hierarchy=hierarchy)


def _reader_options(given: dict[str, Any]) -> dict[str, Any]:
    """The options that were set, as `lagwise.read` takes them."""
    options = {
        name: value[0] if isinstance(value, tuple) and len(value) == 1 else value
        for name, value in given.items()
        if value not in (None, ()) and (value is not False or name == "dayfirst")
    }
    if options.pop("no_time", False):
        options["time"] = False
    if options.get("separator") in ("tab", r"\t"):
        options["separator"] = "\t"
    return options
