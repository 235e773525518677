"""Opening whatever was saved. Reading checks what it is given."""

from typing import Any

import numpy as np

from lagwise._arima.fits import Fits
from lagwise._arima.fitted import ArimaModels
from lagwise._arima.fixed import Fixed
from lagwise._arima.misfit import Misfit
from lagwise._arima.model import Model
from lagwise._arima.selection import Search
from lagwise._arima.specification import Specification
from lagwise._arima.uncertainty import Uncertainty
from lagwise._calendar.stored import require, undamaged
from lagwise._forecast.method import Automatic
from lagwise._forecast.weighted import WeightedEnsemble
from lagwise._input.files import PathLike
from lagwise._models.history import History
from lagwise._models.protocols import Fitted, Group, Method
from lagwise._panel.model import PanelModel
from lagwise._storage.arrays import array_from_json
from lagwise._storage.document import load_document
from lagwise._storage.series import observed_from_json, panel_from_json

#: Every kind that a file can hold.
_METHODS: tuple[type[Method], ...] = (Fixed, Search, Automatic)
_FITTED: tuple[type[Fitted], ...] = (ArimaModels, Automatic, WeightedEnsemble)


def load(path: PathLike) -> Any:
    """Open a saved model, ensemble or panel. Loading runs no code from the file.

    Examples
    --------
    >>> lw.fit(lw.datasets.load("nile"), (0, 1, 1)).save("nile.json")
    >>> lw.load("nile.json").order
    (0, 1, 1)
    """
    kind, content = load_document(path)
    with undamaged("model"):
        return {"model": _model, "ensemble": _ensemble, "panel": _panel}[kind](content)


def _model(saved: Any) -> Model:
    specification = Specification.from_json(saved["specification"])
    order, sample = specification.order, observed_from_json(saved["sample"])
    equation, fit = (
        specification.equation(sample.regressor_names),
        Fits.from_json(saved["fit"], 1, None),
    )
    require(list(fit.orders) == [order] and fit.sigma[0] > 0, "fit")
    equation.check_saved(fit)
    errors = None if saved["uncertainty"] is None else Uncertainty.from_json(saved["uncertainty"])
    if errors is None:
        fit.check_lengths(np.array([sample.length]))
    else:
        errors.check_shapes(equation.size + fit.beta.shape[1], equation.count_sources(fit))
        require(order.lost < sample.length, "length")
    tried = None if saved["candidates"] is None else Fits.from_json(saved["candidates"], 1, None)
    notes, misfit = tuple(map(str, saved["notes"])), Misfit.from_json(saved.get("misfit"), 1)
    return Model(specification, fit, sample, notes, misfit, errors, tried)


def _ensemble(saved: Any) -> Any:
    sample, period = observed_from_json(saved["sample"]), saved["period"]
    fitted = _fitted(saved["fitted"], History.of_sample(sample, period))
    return fitted.single(sample, tuple(map(str, saved["notes"])), _method(saved["method"]), period)


def _panel(saved: Any) -> PanelModel:
    panel = panel_from_json(saved["panel"])
    history = History.of_panel(panel, saved["period"])
    failures = {int(failure["series"]): str(failure["reason"]) for failure in saved["failures"]}
    positions = [array_from_json(group["series"], "i8") for group in saved["groups"]]
    listed = np.concatenate([list(failures), *positions])
    require(np.array_equal(np.sort(listed), np.arange(len(panel.keys))), "series")
    groups = tuple(
        Group(series, _fitted(group["fitted"], history.take(series)))
        for series, group in zip(positions, saved["groups"], strict=True)
    )
    return PanelModel(panel, failures, groups, _method(saved["method"]), saved["period"])


def _method(saved: Any) -> Method:
    return {method.kind: method for method in _METHODS}[saved["kind"]].from_json(saved)


def _fitted(saved: Any, history: History) -> Fitted:
    return {fitted.kind: fitted for fitted in _FITTED}[saved["kind"]].from_json(saved, history)
