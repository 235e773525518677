"""Outliers, level shifts and temporary changes."""
