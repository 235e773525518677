"""Choosing the ARIMA members of a `WeightedEnsemble` and their weights, for `Automatic`."""
