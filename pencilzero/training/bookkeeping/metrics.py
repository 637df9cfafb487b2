"""A run's figures over time: `metrics.jsonl`, and the same for TensorBoard."""

import json
import time
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from tensorboard.compat.proto.event_pb2 import Event, SessionLog
from tensorboard.compat.proto.summary_pb2 import Summary
from tensorboard.plugins.hparams.summary_v2 import hparams_pb
from tensorboard.summary.writer.record_writer import RecordWriter

from pencilzero.base.errors import UserError
from pencilzero.base.storage import write_atomically

METRICS = "metrics.jsonl"
_LONGEST_HPARAM = 200
"""The most characters of a setting that TensorBoard gets. An option may hold a whole map."""


class MetricsLog:
    def __init__(self, folder: Path, seconds: float, settings: Mapping[str, Any]) -> None:
        """Open the log of a run that has `seconds` behind it. Later lines were lost in a crash."""
        self._lines = folder / METRICS
        self._events = folder / f"events.out.tfevents.{int(time.time())}.pencilzero"
        kept = [row for row in read_metrics(folder) if row["seconds"] <= seconds]
        write_atomically(self._lines, "".join(json.dumps(row) + "\n" for row in kept))
        self._append_event(Event(wall_time=time.time(), file_version="brain.Event:2"))
        restart = SessionLog(status=SessionLog.START)  # TensorBoard forgets all from this step on
        self._append_event(
            Event(wall_time=time.time(), step=round(seconds) + 1, session_log=restart)
        )
        hparams = {
            key: value if isinstance(value, int | float) else str(value)[:_LONGEST_HPARAM]
            for key, value in flattened(settings, ".")
        }
        self._append_event(Event(wall_time=time.time(), summary=hparams_pb(hparams)))

    def write(self, row: Mapping[str, Any]) -> None:
        """Append a row to both logs. TensorBoard's horizontal axis is the run's seconds."""
        scalars = [
            Summary.Value(tag=tag, simple_value=value)
            for tag, value in flattened(row, "/")
            if isinstance(value, int | float)
        ]
        summary = Summary(value=scalars)
        try:
            with self._lines.open("a", encoding="utf-8") as file:
                file.write(json.dumps(row) + "\n")
            self._append_event(
                Event(wall_time=time.time(), step=round(row["seconds"]), summary=summary)
            )
        except OSError as error:
            raise UserError(f"cannot write {self._lines}: {error.strerror}") from None

    def _append_event(self, event: Event) -> None:
        with self._events.open("ab") as file:
            RecordWriter(file).write(event.SerializeToString())


def read_metrics(folder: Path) -> Iterator[dict[str, Any]]:
    """Read the rows of a run's log, up to one that a crash has cut short."""
    path = folder / METRICS
    for line in path.read_text("utf-8", "replace").splitlines() if path.exists() else ():
        try:
            yield json.loads(line)
        except ValueError:
            return


def flattened(values: Mapping[str, Any], joint: str) -> Iterator[tuple[str, Any]]:
    for key, value in values.items():
        if isinstance(value, Mapping):
            yield from ((f"{key}{joint}{name}", inner) for name, inner in flattened(value, joint))
        else:
            yield key, value
