"""What every kind of model shares: its input, its protocols and its forecasts."""
