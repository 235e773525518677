"""Seasonal ARIMA models: estimation, checks and forecasts."""
