"""The memory guard knows a container's limit, and ONNX Runtime reports to no one."""

from types import SimpleNamespace

import pytest

from pencilzero.base import machine
from pencilzero.base.errors import UserError

HOST = 1000
V1 = {"memory/memory.limit_in_bytes": 500, "memory/memory.usage_in_bytes": 300}
V2 = {"memory.max": 500, "memory.current": 300}


@pytest.mark.parametrize(
    ("groups", "files", "free"),
    [
        (None, {}, HOST),
        ("0::/", V2, 200),
        ("0::/", V2 | {"memory.max": "max"}, HOST),
        ("0::/", V2 | {"memory.max": 5000}, HOST),
        ("0::/", V2 | {"memory.current": 510}, 0),
        ("0::/", V2 | {"memory.stat": "anon 150\nactive_file 50\ninactive_file 100"}, 350),
        ("0::/job/step", {"job/memory.max": 400, "job/memory.current": 100}, 300),
        ("0::/job", V2 | {"job/memory.max": 100, "job/memory.current": 40}, 60),
        ("4:memory:/docker/a1\n0::/", V1, 200),
        ("4:memory:/", V1 | {"memory/memory.limit_in_bytes": 2**63 - 4096}, HOST),
        ("4:memory:/", V1 | {"memory/memory.stat": "inactive_file 1\ntotal_inactive_file 9"}, 209),
    ],
)
def test_free_memory_is_the_least_that_any_limit_leaves(tmp_path, monkeypatch, groups, files, free):
    monkeypatch.setattr("psutil.virtual_memory", lambda: SimpleNamespace(available=HOST))
    files = {f"sys/fs/cgroup/{name}": text for name, text in files.items()}
    for name, text in (files | ({"proc/self/cgroup": groups} if groups else {})).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{text}\n")
    assert machine.available_memory(tmp_path) == free


def test_the_guard_refuses_what_is_not_free(monkeypatch):
    monkeypatch.setattr(machine, "available_memory", lambda: 2**30)
    machine.require_memory({"games": 2**30})
    with pytest.raises(UserError, match=r"1\.0 GB is free; lower games"):
        machine.require_memory({"games": 2**30, "width": 1})


def test_telemetry_is_turned_off_when_onnx_runtime_was_imported_first(spawn):
    script = (
        "import sys; from unittest.mock import MagicMock\n"
        "runtime = sys.modules['onnxruntime'] = MagicMock()\n"
        "import pencilzero.models.inference.runtime\n"
        "print(runtime.disable_telemetry_events.call_count)"
    )
    assert spawn("-c", script).stdout == "1\n"
