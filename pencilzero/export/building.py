"""Build the WebAssembly module of a game: its rules and, given a network, a player."""

import functools
import hashlib
import json
import logging
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numba
import numpy as np

from pencilzero import __version__
from pencilzero.agents.searching import playing_options
from pencilzero.base.compiler import cache_root, fingerprint, is_writable
from pencilzero.base.errors import UserError
from pencilzero.base.storage import write_atomically
from pencilzero.envs.core.engine import words_of
from pencilzero.envs.core.game import Game, State
from pencilzero.envs.game_files import file_of
from pencilzero.export import c_math, compiling, lowering
from pencilzero.export.entries import Buffers, Player, TableParts, player_entries, rules_entries
from pencilzero.export.interpreter import Program
from pencilzero.export.linker import Linker, custom_section
from pencilzero.export.runtime import HEAP_BYTES
from pencilzero.mcts.batch import make_batch
from pencilzero.mcts.cache import make_cache
from pencilzero.mcts.search import CACHE_MB
from pencilzero.mcts.tree import bytes_per_node, make_forest

FORMAT_VERSION = 2
"""The version of the format of .wasm files, ES modules and test vectors. Version 2 has dice."""
SECTION = "pencilzero"
_EXPORTED = "state", "legal", "odds", "planes", "returns"
_FOREST_BYTES = 96 * 2**20
log = logging.getLogger(__name__)


class Recipe(NamedTuple):
    """How to compile one part of a module, which is cached until `modules` or `key` change."""

    lower: Callable[[], lowering.Part]
    compile: Callable[[lowering.Part], bytes]
    key: object = ()
    modules: tuple[str, ...] = ()


def require_compiled(game: Game) -> Game:
    """Return the game, unless its rules are in plain Python, which cannot become WebAssembly."""
    if not game.rules.is_compiled:
        raise UserError(
            f"a web export needs compiled rules, and those of {game.name} run in Python; write "
            "them on kit.Rules, or export the network alone with out=NAME.onnx"
        )
    return game


def most_simulations(game: Game) -> int:
    """Return the size of the largest search that fits in a module's memory."""
    return _FOREST_BYTES // bytes_per_node(game)


def description(game: Game) -> dict[str, Any]:
    """Return what a .wasm file or a file of test vectors records about its game."""
    return {
        "format_version": FORMAT_VERSION,
        "made_by": f"pencilzero {__version__}",
        "game": game.identity(),
        "actions": game.actions,
        "outcomes": game.outcomes,
        "planes": list(game.encoding.planes),
        "state_size": game.state_size,
    }


def build(start: State, network: TableParts | Program | None = None) -> bytes:
    """Return a WebAssembly module with the game's rules, and a player if given a network."""
    game, buffers = start.game, _new_buffers(start)
    player = None if network is None else _new_player(game, network)
    linker = Linker(compiling.object_of(_parts(game, _recipes(game, buffers, player))))
    if missing := sorted(dict(linker.functions).keys() - c_math.NAMES):
        raise UserError(
            f"the hooks of {game.name} call {', '.join(missing[:3])}, which an export lacks: "
            "they may use arrays, lists, sets and math, but no dict, text, print or frexp"
        )
    words = np.array(words_of(game.rules, linker.place)[1], np.int64)
    links = {
        "buffers": linker.place_words(buffers._replace(engine=game.engine._replace(words=words)))
    }
    exported = {name: getattr(buffers, name) for name in _EXPORTED}
    links["player"] = 0
    if player is not None:
        links["player"] = linker.place_words(player)
        exported |= {"logits": player.logits, "values": player.values}
    links["heap"] = linker.place(np.zeros(HEAP_BYTES, np.uint8))
    addresses = {name: linker.address_of(array) for name, array in exported.items()}
    return linker.module(
        links, addresses, custom_section(SECTION, json.dumps(description(game)).encode())
    )


def _new_buffers(start: State) -> Buffers:
    game = start.game
    return Buffers(
        game.engine,
        start=start.array.copy(),
        state=np.zeros(game.state_size, np.int16),
        legal=np.zeros(len(game.actions), np.int32),
        odds=np.zeros(len(game.actions)),
        planes=make_batch(game, 1).observations[0],
        returns=np.zeros(game.seats),
    )


def _new_player(game: Game, network: TableParts | Program) -> Player:
    forest = make_forest(game, 1, most_simulations(game) + 1)
    logits, values = (np.zeros((1, n), np.float32) for n in (len(game.actions), game.seats))
    return Player(forest, make_cache(game, CACHE_MB), make_batch(game, 1), logits, values, network)


def _recipes(game: Game, buffers: Buffers, player: Player | None) -> dict[str, Recipe]:
    def entries(make: Any, *arguments: Any) -> Recipe:
        task = functools.partial(lowering.entries_part, make, *arguments)
        return Recipe(task, compiling.compile_entries, arguments)

    rules, buffers_type = game.rules, numba.typeof(buffers)
    hooks = [hook for hook in type(rules).hooks if hook]
    kind, _ = words_of(rules, lambda array: 0)
    recipes = {
        "hooks": Recipe(
            functools.partial(lowering.hooks_part, rules),
            compiling.compile_hooks,
            ([(hook.__module__, hook.__qualname__) for hook in hooks], kind, rules.tie_counter),
            (type(rules).__module__, *(hook.__module__ for hook in hooks)),
        ),
        "runtime": Recipe(lowering.runtime_part, compiling.compile_runtime),
        "rules": entries(rules_entries, buffers_type),
    }
    if player is not None:
        options = playing_options(game)
        recipes["player"] = entries(player_entries, buffers_type, numba.typeof(player), options)
    return recipes


def _parts(game: Game, recipes: dict[str, Recipe]) -> list[bytes]:
    """Return the bitcode of each part. Those that are not cached are compiled together."""
    files = {name: _cache_file(name, recipe) for name, recipe in recipes.items()}
    parts = {name: file.read_bytes() for name, file in files.items() if file.exists()}
    if tasks := {name: recipe.lower for name, recipe in recipes.items() if name not in parts}:
        log.info("Compiling to WebAssembly. The first time takes about a minute.")
        for name, part in lowering.lower(tasks, file_of(type(game.rules))).items():
            parts[name] = recipes[name].compile(part)
            if is_writable(cache_root()):
                write_atomically(files[name], parts[name])
    return [parts[name] for name in recipes]


def _cache_file(name: str, recipe: Recipe) -> Path:
    digest = hashlib.sha256(repr((recipe.key, compiling.LLVM_SOURCES)).encode()).hexdigest()[:20]
    return cache_root() / fingerprint([__name__, *recipe.modules]) / f"{name}-{digest}.bc"
