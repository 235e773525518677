"""Testing forecasts on data that they have not seen."""
