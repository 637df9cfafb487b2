"""The settings that name a game, which most commands share."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from pencilzero.base.errors import UserError
from pencilzero.envs import registry
from pencilzero.envs.core.game import Game
from pencilzero.envs.core.instances import CHOICES, FIXED, OPTION
from pencilzero.settings.schema import setting

GAME_FILE_HELP = "a Python file with games of your own; it is run"


@dataclass(kw_only=True)
class GameSettings:
    """The settings of every command that takes a game."""

    env: dict[str, Any] = setting(
        {}, "the game and its options, as in env=hex env.size=7; a trained agent names its own"
    )
    game_file: str | None = setting(None, GAME_FILE_HELP)

    keeps_instances = False
    given = dict[str, Any]()
    """The values that the user set, by dotted key, as opposed to those that are defaults."""

    def game(self, stored: Mapping[str, Any] | None = None) -> Game:
        """Make the game that `env` names, on top of the identity `stored` in an agent or a log."""
        if self.game_file:
            defined = registry.load_game_file(self.game_file)
        options = {key: value for key, value in self.env.items() if key != "name"}
        name = self.env.get("name")
        if stored and (name is None or str(name).lower() == stored["name"]):
            # An agent for any instance is usually wanted on one.
            if _takes_any_instance(stored) and (options or not self.keeps_instances):
                options.setdefault(OPTION, FIXED)
            return registry.remake(stored, **options)
        if name is None and self.game_file and len(defined) == 1:
            name = defined[0]
        if name is None:
            raise UserError("name a game, as in env=hex; `pencilzero games` lists them")
        return registry.make(str(name), **options)


@dataclass(kw_only=True)
class InstanceSettings(GameSettings):
    """The settings of a command that can give each game a fresh instance."""

    instances: str | None = setting(
        None,
        "random gives each game a fresh map, picture or start; a trained agent names its own",
        choices=CHOICES,
    )
    keeps_instances = True

    def game(self, stored: Mapping[str, Any] | None = None) -> Game:
        if self.instances:
            self.env = self.env | {OPTION: self.instances}
        return super().game(stored)


def _takes_any_instance(identity: Mapping[str, Any]) -> bool:
    return identity["name"] in registry.built_in() and OPTION in identity["options"]
