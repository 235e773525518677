"""Many series in one buffer, and running work over them."""
