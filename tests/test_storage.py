"""Renames wait for a file that another program holds open, as Windows makes them."""

from pathlib import Path

import pytest

from pencilzero.base import storage
from pencilzero.base.errors import UserError


@pytest.fixture
def refuse_renames(monkeypatch):
    """Make the next few renames fail as they do on Windows."""
    rename = Path.replace
    monkeypatch.setattr(storage.time, "sleep", lambda seconds: None)

    def refuse(times):
        refusals = [PermissionError(13, "Access is denied")] * times

        def held_open(source, target):
            if refusals:
                raise refusals.pop()
            return rename(source, target)

        monkeypatch.setattr(Path, "replace", held_open)

    return refuse


def test_a_write_waits_until_the_file_is_free(tmp_path, refuse_renames):
    path = tmp_path / "state"
    path.write_text("old")
    refuse_renames(5)
    storage.write_atomically(path, "new")
    assert path.read_text() == "new"


def test_a_file_that_stays_in_use_is_named_and_kept(tmp_path, refuse_renames):
    path = tmp_path / "state"
    path.write_text("old")
    refuse_renames(1000)
    with pytest.raises(UserError, match=r"cannot replace .*state.*has it open"):
        storage.write_atomically(path, "new")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]
