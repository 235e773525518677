"""Automatic forecasts by an ensemble."""
