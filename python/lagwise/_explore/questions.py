"""The questions asked of a series before modelling, each answered with its evidence."""

import math
from typing import Literal, NamedTuple

import numpy as np

from lagwise import _core
from lagwise._batch.batch import Batch
from lagwise._checks import InputError
from lagwise._explore import batched
from lagwise._explore.breaks import Breaks
from lagwise._explore.common import in_words
from lagwise._explore.periods import Period, seasons_and_cycles
from lagwise._explore.stationarity import adf, kpss
from lagwise._input.observed import Observed
from lagwise._types import Floats

type Transform = Literal["log"] | float | None

_SHORTEST_BLOCK = 6
_FEWEST_BLOCKS = 4
_CLEAR_T_RATIO = 3
_DRIFT_T_RATIO = 2


class Finding(NamedTuple):
    """A question about a series, its answer, and why."""

    question: str
    answer: str
    evidence: str


def seasons(
    observed: Observed, period: Period
) -> tuple[tuple[float, ...], tuple[float, ...], Finding]:
    """The periods to model, and the cycles. The calendar's count only if the values show them."""
    periods, cycles = seasons_and_cycles(observed, period)
    lengths = in_words(round(each, 1) for each in cycles)
    sentences = []
    if not isinstance(period, str):
        sentences.append("The period was given.")
    elif periods:
        sentences.append(f"The values repeat every {in_words(periods)} steps, beyond chance.")
    elif not cycles:
        sentences.append("No period stands out from the spectrum.")
    if cycles:
        sentences.append(
            f"The values rise and fall in a cycle of about {lengths} steps. Unlike a season, it is "
            "not tied to fixed times, so AR terms describe it."
        )
    if isinstance(period, str) and observed.periods is not None:
        sentences.append(f"The calendar suggests {in_words(observed.periods) or 'no season'}.")
    answer = f"No, but a cycle of about {lengths} steps" if cycles else "No"
    if periods:
        answer = f"{'Several, of periods' if periods[1:] else 'One, of period'} {in_words(periods)}"
    return periods, cycles, Finding("Is there a season?", answer, " ".join(sentences))


def transform(values: Floats, season: int) -> tuple[Transform, Finding]:
    """The transform that steadies the variance, if the variance grows with the level."""
    question = "Does the variance grow with the level?"
    width = season * math.ceil(_SHORTEST_BLOCK / season)
    scaled = _core.standardise(values) + 0 * values  # with its gaps
    blocks = scaled[len(values) % width :].reshape(-1, width)
    if gappy := _core.summarise(values)[0] < len(values):
        blocks = blocks[2 * np.isnan(blocks).sum(axis=1) <= width]
    if len(blocks) < _FEWEST_BLOCKS:
        return None, Finding(
            question, "Cannot tell", f"Fewer than four stretches of {width} values."
        )
    mean = np.nanmean if gappy else np.mean
    levels = mean(blocks, axis=1)
    spreads = np.sqrt(mean((blocks - levels[:, None]) ** 2, axis=1))
    if min(np.ptp(levels), np.ptp(spreads)) < 1e-6:
        return None, Finding(question, "No", f"Stretches of {width} values do not differ in both.")
    r = float(np.corrcoef(levels, spreads)[0, 1])
    evidence = (
        f"Over {len(blocks):,} stretches of {width} values, the standard deviation has a "
        f"correlation of {r:.2f} with the mean."
    )
    if r * math.sqrt(len(blocks) - 2) < _CLEAR_T_RATIO * math.sqrt(1 - r * r):
        return None, Finding(question, "No", evidence)
    power = float(batched.box_cox_lambdas(Batch.single(values), np.array([width]))[0])
    if math.isnan(power):
        return None, Finding(question, "Yes", f"{evidence} A log would need positive values.")
    evidence += f" The Box-Cox power that evens it out best is {power:.2f}."
    if power < 0.25:
        return "log", Finding(question, "Yes, so take logs", evidence)
    if power < 0.75:
        return 0.5, Finding(question, "Yes, so take square roots", evidence)
    return None, Finding(question, "Too little to matter", evidence)


def trend(values: Floats, season: int) -> tuple[bool, Finding]:
    """Whether the level moves, once the season is taken out."""
    adjusted = values - _core.stiff_season(values, season)[0]
    line, slope = _core.line_trend(adjusted)
    share = _core.strength(values, line, adjusted - line)
    moves = share > 0 and _differences(adjusted, 0, 1) > 0
    direction = "falls" if slope < 0 else "rises"
    verdict = "that the level moves" if moves else "no more drift than chance gives"
    evidence = (
        f"A straight line {direction} by {abs(slope):.3g} a step and explains {share:.0%} of the "
        f"variance{' that the season leaves' * (season > 1)}. The KPSS test finds {verdict}."
    )
    return moves, Finding("Is there a trend?", "Yes" if moves else "No", evidence)


def breaks(found: Breaks, transform: Transform) -> Finding:
    """The breaks, in words."""
    sentences = found.describe()
    if len(sentences) > 4:
        sentences[4:] = [f"The breaks number {len(sentences)} in all."]
    if found and transform is not None:
        sentences.append("Sizes are on the transformed scale.")
    if "level" in found.kind:
        sentences.append("A shift can pass for a trend; a step regressor may serve better than d.")
    evidence = " ".join(sentences) or "No shift in level or variance stands out from the noise."
    return Finding("Are there breaks?", f"Yes, {len(found)}" if found else "No", evidence)


def seasonal_difference(values: Floats, season: int) -> tuple[int, Finding]:
    """D: whether to subtract the value one season before."""
    D = int(batched.seasonal_differences(Batch.single(values), np.array([season]))[0])
    _, strength = _core.stiff_season(values, season)
    evidence = (
        f"The season of period {season} explains {strength:.0%} of the variance about the trend. "
        "A difference is taken above 64%, unless chance or a cycle could give as much."
    )
    return D, Finding("How many seasonal differences?", f"D = {D}", evidence)


def difference(values: Floats, D: int, season: int) -> tuple[int, Finding]:
    """d, with what both tests say at each stage. They have opposite nulls."""
    d = _differences(values, D, season)
    stages = ("Before differencing", "After one difference", "After two")
    sentences = [
        f"{stage}, {_verdicts(_core.difference_series(values, i, D, season))}."
        for i, stage in enumerate(stages[: d + 1])
    ]
    if D:
        sentences[0] = sentences[0].replace(stages[0], "After the seasonal difference")
    sentences.append(
        "A small p-value means a wandering level for KPSS, and a steady one for ADF. KPSS decides, "
        "and needs stronger evidence the further the first autocorrelation is from 1. A second "
        "difference also needs a slope that lasts."
    )
    return d, Finding("How many differences?", f"d = {d}", " ".join(sentences))


def drift(differenced: Floats, lag: int, season: int) -> tuple[bool, Finding]:
    """Whether a series that was differenced once, at this lag, has a mean other than zero."""
    count, mean, spread = _core.summarise(differenced)
    ratio = math.inf if mean else 0.0
    if spread:
        # Newey and West's variance of a mean, with a window that spans the season.
        reach = min(max(int(4 * (count / 100) ** 0.25), 2 * season - 1), count // 2)
        covariances = _core.sample_autocovariance((differenced - mean) / spread, reach)
        variance = 2 * covariances @ np.linspace(1, 0, reach + 2)[:-1] - covariances[0]
        ratio = abs(mean) / spread / math.sqrt(max(variance, 1e-30) / (count - 1))
    drifts = ratio > _DRIFT_T_RATIO
    distance = f", {ratio:.1f} standard errors from zero" if spread else ""
    evidence = f"The series {'falls' if mean < 0 else 'rises'} by {abs(mean) / lag:.3g} a step on "
    evidence += f"average{distance}."
    evidence += " Without a constant, the forecasts would level off." * drifts
    return drifts, Finding("Is there a drift?", "Yes" if drifts else "No", evidence)


def _differences(values: Floats, D: int, season: int) -> int:
    return int(batched.differences(Batch.single(values), np.array([D]), np.array([season]))[0])


def _verdicts(values: Floats) -> str:
    lags = int(3 * math.sqrt(_core.summarise(values)[0]) / 13)
    try:
        wandering, steady = kpss(values, lags=lags), adf(values)
    except InputError:
        return "too little random variation is left to test"
    return f"KPSS gives p = {wandering.pvalue:.2g} and ADF p = {steady.pvalue:.2g}"
