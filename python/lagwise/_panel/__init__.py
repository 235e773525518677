"""Results for many series."""
