"""The settings of a run that resumes: each stays as the user set it, until it is set again."""

import dataclasses
import math
from collections.abc import Mapping
from typing import Any

from pencilzero.base.machine import usable_cores
from pencilzero.envs.core.options import as_stored
from pencilzero.envs.notation.catalogue import as_typed
from pencilzero.settings.files import GIVEN, stored_settings
from pencilzero.settings.schema import from_values, leaves
from pencilzero.training.settings import LOCAL, TrainSettings

_SET_AS_A_WHOLE = "budget", "vary"
"""Groups in which a new value replaces all the old ones: a spent limit would end the run again."""
_FIXED_AT_THE_START = "env.", "model.family", "model._target_", "model.args"


def with_kept_settings(settings: TrainSettings, config: Mapping[str, Any]) -> TrainSettings:
    """Return the user's settings on top of those that the run in `config` was given before."""
    stored, given = _settings_in(config), settings.given
    keys = config[GIVEN] if GIVEN in config else _given_in_version_2(stored, settings, config)
    kept = {key: stored[key] for key in keys if key in stored and _is_kept(key, stored, given)}
    if str(given.get("env.name", stored["env.name"])).lower() == stored["env.name"]:
        kept |= {f"env.{name}": value for name, value in as_stored(config["env"]).items()}
    return from_values("train", TrainSettings, kept | given)


def keys_to_keep(settings: TrainSettings) -> list[str]:
    """List the settings that the user set. One that is set to null is left open again."""
    return sorted(
        key
        for key, value in settings.given.items()
        if value is not None and not key.startswith((*_FIXED_AT_THE_START, "run_dir", "game_file"))
    )


def changes(before: Mapping[str, Any], after: Mapping[str, Any]) -> list[str]:
    """Describe each setting that differs between two configs of a run."""
    old, new = _settings_in(before), _settings_in(after)
    return [
        f"{key} from {as_typed(old[key])} to {as_typed(new.get(key))}"
        for key in old
        if old[key] not in (new.get(key), {}) and not key.startswith(_FIXED_AT_THE_START)
    ] + [
        f"{key} to {as_typed(new[key])}"
        for key in new
        if key.startswith("vary.") and key not in old
    ]


def _settings_in(config: Mapping[str, Any]) -> dict[str, Any]:
    return dict(leaves(TrainSettings, stored_settings(config)))


def _is_kept(key: str, stored: Mapping[str, Any], given: Mapping[str, Any]) -> bool:
    """Whether a stored setting still holds. A folder never names code to load or a host."""
    group = key.partition(".")[0]
    if group in _SET_AS_A_WHOLE:
        return all(other.partition(".")[0] != group for other in given)
    if key == "cluster.address":
        return stored[key] == LOCAL
    if key.startswith(_FIXED_AT_THE_START) or key.endswith("._target_"):
        return False
    owner, is_argument, _ = key.partition(".args.")
    return not is_argument or bool(given.get(f"{owner}._target_"))


def _given_in_version_2(
    stored: Mapping[str, Any], settings: TrainSettings, config: Mapping[str, Any]
) -> list[str]:
    """List what differs from the defaults of versions 1 and 2, whose configs have no list."""
    game = TrainSettings(env=as_stored(config["env"]), game_file=settings.game_file).game()
    is_tables = stored.get("model.family") == "tables"
    games = 2 ** min(max(int(math.log2(500_000 / game.longest / game.encoding.place_count)), 5), 8)
    states = 2 if stored.get("learning.loss._target_") else 1
    position_bytes = 2 * states * game.state_size + 2 * len(game.actions) + 4 * game.seats
    defaults = _settings_in(dataclasses.asdict(TrainSettings())) | {
        "cores": 1 if stored["deterministic"] else max(stored["cores"], usable_cores()),
        "grow": not (stored["model._target_"] or states == 2),
        "rating.share": 0.06,
        "model.blocks": (2 if game.encoding.place_count < 100 else 3) if is_tables else None,
        "search.simulations": 16 if is_tables else 32,
        "selfplay.games": games // 4 if is_tables else games,
        "selfplay.opening_moves": 0 if game.has_difficulty else min(game.longest // 4, 8),
        "learning.batch_size": 64 if is_tables else 256,
        "learning.rate": 0.02 if is_tables else 0.015,
        "learning.buffer": min(200 * 2**20 // position_bytes, 1_000_000),
    }
    return [key for key, value in stored.items() if value != defaults.get(key)]
