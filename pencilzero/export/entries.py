"""The entry points that a WebAssembly module exports, and the memory that they work on.

Their arguments are integers. Positions, planes and network outputs pass through fixed arrays.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pencilzero.base.compiler import compiled, lean
from pencilzero.envs.core.engine import Engine, final_returns, list_legal, observe, step, weigh
from pencilzero.envs.core.layout import CHANCE, MOVER, Ints, Mask, Odds, Planes, copy_state, pick
from pencilzero.envs.core.linking import unflattener
from pencilzero.export import runtime
from pencilzero.export.interpreter import Program, run
from pencilzero.mcts.batch import Batch, absorb, gather
from pencilzero.mcts.cache import Cache
from pencilzero.mcts.endings import correct_choices
from pencilzero.mcts.options import SearchOptions
from pencilzero.mcts.results import conclude
from pencilzero.mcts.simulation import Floats, is_finished
from pencilzero.mcts.tree import Forest, plant
from pencilzero.models.tables import evaluator as tables
from pencilzero.models.tables.forward import Activations
from pencilzero.models.tables.weights import Weights
from pencilzero.models.tables.wiring import Wiring

ILLEGAL = UNFINISHED = -1
LUCK_RANGE = 2**31
"""`roll` takes a uniform whole number below this."""
Entries = dict[str, Callable[..., int]]
"""Entry points by their exported names. The linker supplies the first argument, a `Links`."""


class Links(NamedTuple):
    """Addresses that are known only once the module is linked."""

    heap: int
    buffers: int
    player: int
    step: int
    observe: int
    chances: int
    returns: int


class Buffers(NamedTuple):
    """The arrays that hold the current position, and its legal moves, odds, planes and returns."""

    engine: Engine
    start: Ints
    state: Ints
    legal: Mask
    odds: Odds
    planes: Planes
    returns: NDArray[np.float64]


class TableParts(NamedTuple):
    """The arrays that a table network needs to evaluate a position."""

    wiring: Wiring
    weights: Weights
    activations: Activations


class Player(NamedTuple):
    """The memory of one search, and the network that guides it."""

    forest: Forest
    cache: Cache
    batch: Batch
    logits: Floats  # [1, actions]
    values: Floats  # [1, seats]
    network: TableParts | Program


def rules_entries(buffers_type: Any) -> Entries:
    """Make the entry points that start a game, roll, play a move and fill the planes."""
    load_buffers = _buffers_loader(buffers_type)

    @compiled
    def start(links: Links) -> int:
        buffers, engine = load_buffers(links)
        copy_state(buffers.start, buffers.state)
        return _describe(engine, buffers, list_legal(engine, buffers.state, buffers.legal))

    @compiled
    def play(links: Links, action: int) -> int:
        buffers, engine = load_buffers(links)
        for index in range(list_legal(engine, buffers.state, buffers.legal)):
            if buffers.legal[index] == action:
                legal_count = step(engine, buffers.state, action, buffers.legal)
                return _describe(engine, buffers, legal_count)
        return ILLEGAL

    @compiled
    def roll(links: Links, luck: int) -> int:
        buffers, engine = load_buffers(links)
        if buffers.state[MOVER] != CHANCE:
            return ILLEGAL
        count = _describe(engine, buffers, list_legal(engine, buffers.state, buffers.legal))
        return buffers.legal[pick(buffers.odds, count, (luck & (LUCK_RANGE - 1)) / LUCK_RANGE)]

    @compiled
    def encode(links: Links) -> int:
        buffers, engine = load_buffers(links)
        observe(engine, buffers.state, buffers.planes)
        return buffers.planes.size

    return {"start": start, "play": play, "roll": roll, "observe": encode}


def player_entries(buffers_type: Any, player_type: Any, options: SearchOptions) -> Entries:
    """Make the entry points that evaluate a position, and that search it a little at a time."""
    load_buffers, load_player = _buffers_loader(buffers_type), unflattener(player_type)
    predict: Any = _by_tables if player_type[-1].instance_class is TableParts else _by_program

    @compiled
    def run_network(player: Player) -> None:
        predict(player.network, player.batch.observations[0], player.logits[0], player.values[0])

    @compiled
    def evaluate(links: Links) -> int:
        (buffers, engine), player = load_buffers(links), load_player(links.player)
        observe(engine, buffers.state, player.batch.observations[0])
        run_network(player)
        return 0

    @compiled
    def begin(links: Links, simulations: int) -> int:
        (buffers, engine), forest = load_buffers(links), load_player(links.player).forest
        forest.trees[0].narrows = options.narrows and simulations > 0
        plant(engine, forest, forest.trees[0], buffers.state, simulations)
        return 0

    @compiled
    def think(links: Links, rounds: int) -> int:
        (_, engine), player = load_buffers(links), load_player(links.player)
        forest, cache, batch, logits, values, _ = player
        for _ in range(rounds):
            if gather(engine, forest, options, cache, batch, 1):
                run_network(player)
                absorb(forest, options, cache, batch, logits, values)
        tree = forest.trees[0]
        return tree.simulations if is_finished(forest, tree) else UNFINISHED

    @compiled
    def choice(links: Links) -> int:
        (_, engine), forest = load_buffers(links), load_player(links.player).forest
        actions = conclude(forest, options, np.zeros(1, np.int64)).actions
        correct_choices(engine, forest, options, actions)
        return actions[0]

    return {"evaluate": evaluate, "begin": begin, "think": think, "choice": choice}


def _buffers_loader(buffers_type: Any) -> Any:
    load_words = unflattener(buffers_type)

    @compiled
    def load_buffers(links: Links) -> tuple[Buffers, Engine]:
        runtime.clear_heap(links.heap)
        buffers = load_words(links.buffers)
        seats, actions, longest, stuck, _, _, _, _, _, words = buffers.engine
        addresses = links.step, links.observe, 0, links.chances, links.returns
        return buffers, Engine(seats, actions, longest, stuck, *addresses, words)

    return load_buffers


@lean
def _describe(engine: Engine, buffers: Buffers, legal_count: int) -> int:
    """Write the returns of a game that is over, or the odds where dice are next."""
    for seat in range(len(buffers.returns)):
        buffers.returns[seat] = 0.0
    if legal_count == 0:
        final_returns(engine, buffers.state, buffers.returns)
    elif buffers.state[MOVER] == CHANCE:
        weigh(engine, buffers.state, buffers.legal, legal_count, buffers.odds)
    return legal_count


@lean
def _by_tables(network: TableParts, planes: Planes, logits: Floats, values: Floats) -> None:
    tables.evaluate(network.wiring, network.weights, planes, network.activations)
    for action in range(len(logits)):
        logits[action] = network.activations.logits[action]
    for seat in range(len(values)):
        values[seat] = network.activations.wins[seat]


@lean
def _by_program(program: Program, planes: Planes, logits: Floats, values: Floats) -> None:
    inputs, places = program.cells[program.first_input :], planes.shape[1]
    for plane in range(len(planes)):
        for place in range(places):
            inputs[plane * places + place] = planes[plane, place]
    run(program)
    for action in range(len(logits)):
        logits[action] = program.cells[program.logits[action]]
    for seat in range(len(values)):
        values[seat] = program.cells[program.values[seat]]
