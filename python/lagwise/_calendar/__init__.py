"""Calendars: from labels to a regular grid of time, and back."""
