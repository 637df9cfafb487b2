"""Make the .wasm, .js and test vector files, and recognise those of an earlier export."""

import json
from pathlib import Path

import numpy as np

from pencilzero.envs.core.game import Game, State
from pencilzero.envs.core.instances import AnyInstance
from pencilzero.envs.core.layout import CHANCE
from pencilzero.export import es_module
from pencilzero.export.building import SECTION, build, description
from pencilzero.export.checking import check, random_game
from pencilzero.export.entries import TableParts
from pencilzero.export.linker import custom_section, sections_of
from pencilzero.export.operators import program_of
from pencilzero.mcts.network import NetworkEvaluator
from pencilzero.models.inference.runtime import OnnxEvaluator
from pencilzero.models.tables.evaluator import TableEvaluator
from pencilzero.models.tables.forward import new_activations


def rules_file(game: Game) -> tuple[bytes, str]:
    """Return a .wasm file with the game's rules, and a sentence on how it was checked."""
    wasm = build(game.initial())
    return wasm, check(wasm, game.initial())


def module_file(game: Game, searched: Game, network: NetworkEvaluator) -> tuple[bytes, str]:
    """Return an ES module that plays the game, and a sentence on how it was checked.

    `searched` is the game that the network was made for, which may be a more general form of it.
    """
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
    """Return JSON with positions from random games, and the network's inputs and outputs."""
    rng, vectors = np.random.default_rng(0), []
    for number in range(count):
        states, actions = random_game(game.initial(), rng)
        choices = [n for n, state in enumerate(states[:-1]) if state.to_move != CHANCE] or [0]
        played = choices[rng.integers(len(choices)) if number else 0]  # The first is the earliest.
        state, moves = states[played], list(map(State.name_of, states, actions[:played]))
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
    return any(
        body.startswith(custom_section(SECTION, b"")) for _, body in sections_of(file.read_bytes())
    )
