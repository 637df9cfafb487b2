"""The files of an export that plays by itself, each checked against the product."""

import json
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from pencilzero.envs.core.game import Game, State
from pencilzero.envs.core.instances import AnyInstance
from pencilzero.export import es_module
from pencilzero.export.building import SECTION, build, description
from pencilzero.export.entries import TableParts
from pencilzero.export.linker import named, sections_of
from pencilzero.export.operators import program_of
from pencilzero.export.running import check
from pencilzero.mcts.network import NetworkEvaluator
from pencilzero.models.inference.runtime import OnnxEvaluator
from pencilzero.models.tables.evaluator import TableEvaluator
from pencilzero.models.tables.forward import new_activations


def rules_file(game: Game) -> tuple[bytes, str]:
    """A .wasm file, and what was checked."""
    wasm = build(game.initial())
    return wasm, check(wasm, game.initial())


def module_file(game: Game, searched: Game, network: NetworkEvaluator) -> tuple[bytes, str]:
    """An ES module, and what was checked. `searched` is the game that the network was made for."""
    start, engines = game.initial(), []
    if searched != game:
        assert isinstance(searched.rules, AnyInstance)
        start = State(searched, searched.rules.embed(game.rules, start.array))
        engines.append((game, rules_file(game)[0]))
    if isinstance(network, TableEvaluator):
        activations = new_activations(network.wiring, network.weights)
        wasm = build(start, TableParts(network.wiring, network.weights, activations))
    else:
        assert isinstance(network, OnnxEvaluator)
        wasm = build(start, program_of(network.graph, searched.encoding.shape))
    report = check(wasm, start, network)
    return es_module.module_text(game, [*engines, (searched, wasm)]).encode(), report


def vectors_file(game: Game, network: NetworkEvaluator, count: int) -> bytes:
    """Positions from random games, with all that another program should find in each."""
    vectors = []
    for _, (moves, state) in zip(range(count), _random_positions(game)):
        observation = state.observation()
        (logits,), (values,) = network(observation[None])
        arrays = {
            "observation": observation,
            "legal": state.legal_mask(),
            "logits": logits,
            "values": values,
        }
        vectors.append(
            {"moves": moves, "to_move": state.to_move} | {k: a.tolist() for k, a in arrays.items()}
        )
    return json.dumps(description(game) | {"vectors": vectors}).encode()


def is_module(file: Path) -> bool:
    return file.read_text("utf-8").startswith(es_module.FIRST_WORDS)


def is_rules(file: Path) -> bool:
    return any(body.startswith(named(SECTION, b"")) for _, body in sections_of(file.read_bytes()))


def _random_positions(game: Game) -> Iterator[tuple[list[str], State]]:
    """The start, and then one from each of some random games."""
    rng = np.random.default_rng(0)
    yield [], game.initial()
    while not game.initial().is_over:
        moves, states = list[str](), [game.initial()]
        while not states[-1].is_over:
            moves.append(str(rng.choice(states[-1].legal_moves())))
            states.append(states[-1].play(moves[-1]))
        count = int(rng.integers(len(moves)))
        yield moves[:count], states[count]
