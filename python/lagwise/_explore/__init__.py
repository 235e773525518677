"""Describing a series."""
