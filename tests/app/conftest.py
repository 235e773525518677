import io
from typing import NamedTuple

import pandas as pd
import pytest

import lagwise as lw
from lagwise._cli.commands import main


class Outcome(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def table(self):
        assert self.status == 0, self.err
        return pd.read_csv(io.StringIO(self.out))


@pytest.fixture(autouse=True)
def _in_a_folder_with_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    y = lw.datasets.load("airline")
    y.to_csv("air.csv")
    shops = {"north": y, "south": y[:100] / 2, "shut": y[:9] * float("nan")}
    pd.concat(shops, names=["shop"]).to_csv("shops.csv")


@pytest.fixture
def run(capsys):
    """Run a command line, given as one string of words and any further arguments."""

    def call(words, *more):
        return Outcome(main([*words.split(), *more]), *capsys.readouterr())

    return call
