import os

import pytest

from lagwise._batch import running


@pytest.mark.parametrize(
    ("own", "files", "expected"),
    [
        ("0::/a/b", {"cpu.max": "max 100000", "a/b/cpu.max": "250000 100000"}, 3),
        ("0::/a/b", {"a/cpu.max": "200000 100000", "a/b/cpu.max": "max 100000"}, 2),
        ("0::/", {"cpu.max": "100000 100000", "a/cpu.max": "1 1"}, 1),
        (
            "3:cpu,x:/a",
            {"cpu/a/cpu.cfs_quota_us": "400", "cpu/a/cpu.cfs_period_us": "100"},
            4,
        ),
        ("3:cpuset:/a", {"cpu/a/cpu.cfs_quota_us": "400", "cpu/a/cpu.cfs_period_us": "100"}, 64),
    ],
)
def test_the_quota_of_any_group_above_counts(own, files, expected, tmp_path, monkeypatch):
    for name, text in (files | {"own": own}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text + "\n")
    monkeypatch.setattr(running, "_GROUPS", tmp_path)
    monkeypatch.setattr(running, "_OWN_GROUPS", tmp_path / "own")
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(64), raising=False)
    assert running.allowed_cpus() == expected
