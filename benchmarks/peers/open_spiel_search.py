"""Self-play with OpenSpiel's Python MCTS, as its own AlphaZero does it.

Its search asks for one position at a time, so there is no batch size to choose. It gets the
quickest network that we can give it, in ONNX Runtime, and a cache like its own evaluator's.
"""

import functools
import time
from collections.abc import Callable

import numpy as np
import pyspiel
import torch
from open_spiel.python.algorithms import mcts
from torch import nn

from pencilzero.kit import Encoding
from pencilzero.models.inference.runtime import OnnxEvaluator
from pencilzero.models.inference.tracing import to_onnx
from pencilzero.models.modules import Predictor
from pencilzero.models.residual.heads import DenseHeads
from pencilzero.models.residual.trunks import BoardTrunk

NAMES = {"connect4": "connect_four", "hex": "hex"}


class Network(nn.Module):
    def __init__(self, game: pyspiel.Game, blocks: int, width: int) -> None:
        super().__init__()
        planes, *places = game.observation_tensor_shape()
        self.trunk = BoardTrunk(Encoding(("",) * planes, tuple(places)), blocks, width)
        self.heads = DenseHeads(width, game.num_distinct_actions(), 2)

    def forward(self, observations: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        return self.heads(self.trunk(observations).mean(dim=1), observations)


class Evaluator(mcts.Evaluator):
    def __init__(self, game: pyspiel.Game, blocks: int, width: int) -> None:
        shape = tuple(game.observation_tensor_shape())
        network = OnnxEvaluator(to_onnx(Predictor(Network(game, blocks, width), 2), shape))

        @functools.lru_cache(2**16)
        def answer(observation: bytes) -> tuple[np.ndarray, np.ndarray]:
            logits, values = network(np.frombuffer(observation, np.float32).reshape(1, *shape))
            return np.exp(logits[0]), values[0]

        self._answer = answer

    def evaluate(self, state: pyspiel.State) -> np.ndarray:
        return self._look_up(state)[1]

    def prior(self, state: pyspiel.State) -> list[tuple[int, float]]:
        legal = state.legal_actions()
        weights = self._look_up(state)[0][legal]
        return list(zip(legal, (weights / weights.sum()).tolist()))

    def _look_up(self, state: pyspiel.State) -> tuple[np.ndarray, np.ndarray]:
        return self._answer(np.array(state.observation_tensor(), np.float32).tobytes())


def player(name: str, blocks: int, width: int, simulations: int) -> Callable[[float], int]:
    """A function that plays on for some seconds, and returns how many simulations it made."""
    game, rng = pyspiel.load_game(NAMES[name]), np.random.RandomState(0)
    bot = mcts.MCTSBot(
        game,
        uct_c=1.5,
        max_simulations=simulations,
        evaluator=Evaluator(game, blocks, width),
        random_state=rng,
        child_selection_fn=mcts.SearchNode.puct_value,
        dirichlet_noise=(0.25, 1.0),
    )
    state = game.new_initial_state()

    def play(seconds: float) -> int:
        nonlocal state
        deadline, made = time.perf_counter() + seconds, 0
        while not made or time.perf_counter() < deadline:
            root = bot.mcts_search(state)
            made += root.explore_count
            visits = np.array([child.explore_count for child in root.children])
            state.apply_action(
                root.children[rng.choice(len(visits), p=visits / visits.sum())].action
            )
            if state.is_terminal():
                state = game.new_initial_state()
        return made

    return play
