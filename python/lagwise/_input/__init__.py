"""The one place where input is checked and put on its calendar."""
