"""The options that several commands share."""

import contextlib
import json
from collections.abc import Callable
from functools import reduce
from typing import Any

import click

import lagwise as lw


class Numbers(click.ParamType[Any]):
    """Numbers between commas, as a tuple; or one of some words."""

    name = "numbers"

    def __init__(self, *words: str) -> None:
        self.words = words

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if not isinstance(value, str) or value in self.words:
            return value
        try:
            numbers = [float(part) for part in value.strip("()").split(",")]
        except ValueError:
            self.fail(f"{value!r} is not {' or '.join([*self.words, 'numbers such as 1,2'])}")
        whole = tuple(int(x) if x.is_integer() else x for x in numbers)
        return whole[0] if len(whole) == 1 else whole


class Orders(click.ParamType[Any]):
    """Whole numbers between commas, any of which may be a list in brackets."""

    name = "orders"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        with contextlib.suppress(ValueError, RecursionError):
            return tuple(json.loads(f"[{value.strip('()')}]"))
        self.fail(f"{value!r} is not numbers such as 0,1,1, or with lags as in [1,2,9],0,0")


class Named(click.ParamType[Any]):
    """NAME=TEXT, as the name and what `read` makes of the text."""

    name = "setting"

    def __init__(self, read: Callable[[str], Any], example: str) -> None:
        self.read, self.example = read, example

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        name, _, text = value.rpartition("=")
        try:
            if name:
                return name, self.read(text)
        except lw.InputError as error:
            self.fail(str(error))
        except ValueError, TypeError, KeyError:
            pass
        self.fail(f"{value!r} is not like {self.example}")


def _transfer(text: str) -> Any:
    return lw.Transfer(*map(int, text.split(",")))


def _event(text: str) -> Any:
    shape, time = text.split(":", 1)
    return {"step": lw.step, "pulse": lw.pulse, "ramp": lw.ramp}[shape](time)


def _named(flag: str, read: Callable[[str], Any], example: str, help: str) -> Callable[[Any], Any]:
    """A flag that may be repeated, and gives a dict; None if it is absent."""

    def as_dict(_: click.Context, __: click.Parameter, pairs: Any) -> dict[str, Any] | None:
        names = [name for name, _ in pairs]
        if twice := [name for name in names if names.count(name) > 1]:
            raise click.BadParameter(f"{twice[0]!r} is given twice")
        return dict(pairs) or None

    return click.option(
        flag,
        type=Named(read, example),
        multiple=True,
        callback=as_dict,
        metavar="NAME=...",
        help=f"{help}, as {example}. Repeat it for several.",
    )


def together[Command: Callable[..., Any]](
    *options: Callable[[Any], Any],
) -> Callable[[Command], Command]:
    """One decorator that adds these options, in this order."""
    return lambda command: reduce(lambda x, option: option(x), reversed(options), command)


def _column(flag: str, help: str) -> Callable[[Any], Any]:
    return click.option(flag, metavar="COLUMN", multiple=True, help=help)


def _word(flag: str, words: str, help: str) -> Callable[[Any], Any]:
    choice = click.Choice(choices := words.split("|"), case_sensitive=False)
    return click.option(flag, type=choice, metavar="WORD", help=f"{help}: {', '.join(choices)}.")


def count(flag: str, help: str) -> Callable[[Any], Any]:
    return click.option(flag, type=int, metavar="N", help=help)


STEPS = count("--steps", "How far to forecast. By default a season or two, by the calendar.")
LEVEL = click.option(
    "--level", type=Numbers(), default="80,95", show_default=True, help="The intervals, in percent."
)
SAVE = click.option("--save", metavar="PATH", help="Also save the model, for lagwise.load.")
EXOG = together(
    _column("--exog", "A regressor, of numbers or text. Repeat it for several."),
    click.option(
        "--holidays",
        metavar="DAYS",
        multiple=True,
        help="A code such as US or ES-MD, dates such as 2024-12-24, or a file of dates.",
    ),
)
HIERARCHY = click.option(
    "--hierarchy",
    metavar="COLUMNS",
    multiple=True,
    help='Also the grand total, and the sums by these --id columns, as in state,item; "" for none.',
)
VIEWS = together(
    click.option(
        "--total",
        metavar="[BY]",
        is_flag=False,
        flag_value="",
        help="The sum over the horizon; or over each period, such as MS, or number of steps.",
    ),
    click.option("--cumulative", is_flag=True, help="Running sums."),
    click.option("--components", is_flag=True, help="The parts that add up to the point."),
)
PERIOD = click.option(
    "--period",
    type=Numbers("auto"),
    default="auto",
    help="The season's length, such as 12 or 24,168; 1 for none. By default the calendar's.",
)
OUTPUT = click.option("-o", "--output", metavar="PATH", help="The file to write.")
MODEL = together(
    click.option(
        "--order", type=Orders(), metavar="p,d,q", help="Use this ARIMA model. [1,4] lists lags."
    ),
    click.option("--seasonal-order", type=Orders(), metavar="P,D,Q,s", help="Its seasonal part."),
    click.option(
        "--transform",
        type=Numbers("log", "auto"),
        metavar="POWER",
        help="log, auto, or a Box-Cox power.",
    ),
    click.option("--constant/--no-constant", default=None, help="Fit a mean or a drift, or not."),
    EXOG,
    _named("--event", _event, "law=step:1983-02", "A step, pulse or ramp"),
    _named("--transfer", _transfer, "x=3,2,1", "An input's delay, numerator and denominator"),
    _named("--fixed", float, "ar1=0.5", "A parameter to hold"),
    _word("--method", "ml|css|yule-walker|burg", "How to estimate"),
)
PARAMETERS = _word("--parameters", "estimated|known", "How one model's intervals take them")
INPUT = together(
    click.argument("file", required=False),
    _word("--example", "airline|sunspots|nile|co2", "A bundled series, in place of FILE"),
    _column("--value", "The values, if several columns hold numbers."),
    _column("--time", "The times. Repeat it for parts, such as year and month."),
    click.option("--no-time", is_flag=True, help="Take the rows in the file's order."),
    _column("--id", "Take every series that this column names."),
    click.option("--panel", is_flag=True, help="Take every series, however they are laid out."),
    click.option("--series", metavar="NAME", help="Take this one of many series."),
    click.option("--freq", metavar="STEP", help="The step, such as D, B, W-MON, MS or 15min."),
    _word("--gaps", "missing|zero|skip", "What an absent date is"),
    _word("--duplicates", "first|last|mean|sum", "How to combine the rows of one time"),
    click.option("--sheet", metavar="NAME", help="A workbook's sheet, or its number from 0."),
    _word("--step", "year|half year|quarter|month|week|day", "The rows to keep of mixed ones"),
    click.option("--date-format", metavar="CODES", help="How dates are spelt, such as %d%m%y."),
    click.option("--dayfirst/--monthfirst", default=None, help="How to read 01/02/2024."),
    click.option("--tz", metavar="ZONE", help="The time zone, such as Europe/Berlin."),
    click.option("--decimal", metavar="MARK", help='The decimal mark: "." or ",".'),
    click.option("--missing", metavar="MARK", multiple=True, help="A mark such as -999."),
    click.option("--separator", metavar="CHAR", help='What parts the cells, such as ";" or tab.'),
    click.option("--encoding", metavar="NAME", help="The text's encoding."),
    count("--threads", "For many series. By default all that there are."),
)
