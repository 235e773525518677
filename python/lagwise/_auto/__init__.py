"""Automatic modelling: the order search, the ensemble, and anomalies."""
