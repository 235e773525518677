"""Seasonal ARIMA models: estimation, checks and forecasts."""

from lagwise._arima.fitting import fit
from lagwise._arima.model import Model
from lagwise._arima.forecast import Forecast
from lagwise._arima.process import Process
from lagwise._loading import load
