"""Whatever `save` writes, `load` opens; and writing destroys nothing."""

import os
import shutil
import stat
import subprocess
import sys
import uuid
import zoneinfo
from decimal import Decimal

import dateutil.tz
import narwhals as nw
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

import lagwise as lw
from lagwise._cli.commands import main

WALK = (0, 1, 0)
DAYS = pd.date_range("2021-03-20", periods=6, unit="us")
Y = pd.Series([1.0, 3, 2, 5, 4, 6], DAYS)
IDS = [
    pa.array(["a", "b"]),
    pa.array(["a", "b"]).dictionary_encode(),
    pa.array([7, 9]).dictionary_encode(),
    pa.array([7, 9], pa.int8()),
    pa.array([2**63, 2**63 + 1], pa.uint64()),
    pa.array([0.5, 1e300]),
    pa.array([True, False]),
    pa.array([b"a", b"b"]),
    pa.array([Decimal(10**30), Decimal(10**30 + 1)], pa.decimal128(38, 0)),
    pa.array([Decimal("1.5"), Decimal("2.5")]),
    pa.array(DAYS[:2].date),
    pa.array(DAYS[:2]),
]
if hasattr(pa, "uuid"):
    IDS.append(pa.array([uuid.UUID(int=k).bytes for k in (1, 2)], pa.uuid()))
TIMES = [
    *(pa.array(DAYS.as_unit(unit)) for unit in ("ms", "ns")),
    *(pa.array(DAYS.tz_localize(zone)) for zone in ("UTC", "Europe/Berlin")),
    pa.array(DAYS.date),
    pa.array(DAYS.strftime("%Y-%m-%d").tolist()),
    pa.array(DAYS.strftime("%Y-%m-%d").tolist()).dictionary_encode(),
    pa.array(DAYS - DAYS[0]),
    pa.array(range(122, 128), pa.int8()),
    pa.array(range(2001, 2007)),
]
FRAMES = {
    "pyarrow": lambda table: table,
    "polars": pl.from_arrow,
    "pandas": lambda table: table.to_pandas(),
    "pandas on Arrow": lambda table: table.to_pandas(types_mapper=pd.ArrowDtype),
}


@settings(max_examples=120, derandomize=True, deadline=None, phases=[Phase.generate])
@given(st.sampled_from(IDS), st.sampled_from(TIMES), st.sampled_from([*FRAMES]))
def test_any_panel_comes_back(tmp_path_factory, ids, times, frame):
    rows, path = np.arange(12), tmp_path_factory.getbasetemp() / "panel.json"
    columns = {"unique_id": ids.take(rows % 2), "ds": times.take(rows // 2), "y": rows**2}
    model = lw.panel.fit(FRAMES[frame](pa.table(columns)), WALK)
    model.save(path)
    loaded = lw.load(path)
    tables = [nw.from_native(x.forecast(2).to_frame()) for x in (model, loaded)]
    assert tables[0].drop("unique_id").rows() == tables[1].drop("unique_id").rows()
    assert sorted(tables[0]["point"]) == [100, 100, 121, 121]
    for key in model.ids:
        assert loaded[key].forecast(1).point.equals(model[key].forecast(1).point)


@pytest.mark.parametrize(
    "zone",
    [
        zoneinfo.ZoneInfo("Europe/Berlin"),
        zoneinfo.ZoneInfo("Etc/GMT+5"),
        dateutil.tz.gettz("Europe/Berlin"),
        dateutil.tz.tzoffset("east", 19_800),
        dateutil.tz.tzutc(),
    ],
    ids=str,
)
def test_a_zone_keeps_its_rules(zone, tmp_path):
    model = lw.fit(Y.tz_localize(zone), WALK)
    model.save(tmp_path / "model.json")
    ahead = [x.forecast(300).index.map(str) for x in (model, lw.load(tmp_path / "model.json"))]
    assert ahead[0].equals(ahead[1])


def test_what_cannot_be_kept_is_refused_when_saving(tmp_path):
    shutil.copy(dateutil.tz.gettz("Europe/Berlin")._filename, tmp_path / "zone")
    y = Y.tz_localize(dateutil.tz.tzfile(str(tmp_path / "zone")))
    with pytest.raises(lw.InputError, match=r"time zone.*tz_convert"):
        lw.fit(y, WALK).save(tmp_path / "model.json")
    with pytest.raises(lw.InputError, match="two ids are the same"):
        lw.panel.fit({DAYS[0].date(): Y, "2021-03-20": Y}, WALK).save(tmp_path / "model.json")
    infinite = pd.DataFrame({"unique_id": np.inf, "ds": DAYS, "y": Y})
    with pytest.raises(lw.InputError, match="infinite id"):
        lw.panel.fit(infinite, WALK).save(tmp_path / "model.json")
    assert not (tmp_path / "model.json").exists()
    lw.fit(y.tz_convert("Europe/Paris"), WALK).save(tmp_path / "model.json")
    assert lw.load(tmp_path / "model.json").forecast(9).index[-1].utcoffset().seconds == 7200


def test_the_local_zone_is_not_saved_as_a_fixed_offset(tmp_path):
    program = (
        "import dateutil.tz, pandas as pd, lagwise as lw; "
        "days = pd.date_range('2021', periods=3, tz=dateutil.tz.tzlocal()); "
        "lw.fit(pd.Series([1, 3, 2], days), (0, 1, 0)).save('model.json')"
    )
    options = {"cwd": tmp_path, "env": os.environ | {"TZ": "Europe/Berlin"}, "text": True}
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, **options)
    assert "tzlocal() has no name" in done.stderr


def test_saving_replaces_only_a_model(tmp_path):
    Y.to_csv(path := tmp_path / "y.csv")
    (tmp_path / "link.json").symlink_to(path)
    for model in (lw.fit(lw.read(path), WALK), lw.panel.fit([Y], WALK)):
        for name in ("y.csv", "link.json"):
            with pytest.raises(lw.InputError, match="something other than a model"):
                model.save(tmp_path / name)
        model.save(tmp_path / "model")
    assert lw.read(path).tolist() == Y.tolist()


def test_an_open_file_or_a_pipe_is_written_where_it_stands(tmp_path):
    command = ["forecast", "--example", "nile", "--order", "0,1,0", "--steps", "1", "-o"]
    (log := tmp_path / "log").write_text("earlier\n")
    source, sink = os.pipe()
    with log.open("a") as file:
        (tmp_path / "stderr").symlink_to(f"/dev/fd/{file.fileno()}")
        assert (
            main([*command, str(tmp_path / "stderr")]) == main([*command, f"/dev/fd/{sink}"]) == 0
        )
    os.close(sink)
    with open(source) as pipe:
        assert log.read_text() == "earlier\n" + (table := pipe.read())
    assert table.startswith("time,point")


def test_a_private_file_stays_private_and_its_owner_s(tmp_path, monkeypatch):
    (path := tmp_path / "model.json").touch(0o640)
    if os.geteuid() == 0:
        os.chown(path, 1234, 5678)
    modes, before = [], path.stat()
    monkeypatch.setattr(os, "fsync", lambda fd: modes.append(stat.S_IMODE(os.fstat(fd).st_mode)))
    lw.fit(Y, WALK).save(path)
    after = path.stat()
    assert modes == [0o600]
    assert after[4:6] + after[:1] == before[4:6] + before[:1]
    assert lw.load(path).order == WALK
