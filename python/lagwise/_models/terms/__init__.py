"""The terms of a regression. `term.py` has the protocol, and `kinds.py` lists the saved kinds."""
