"""Why a run does well or badly: figures of fresh games, which the network has not learned from."""

from typing import Any

import numpy as np
from scipy.special import entr, rel_entr, softmax

from pencilzero.envs.core.game import Game, State
from pencilzero.envs.core.layout import WON
from pencilzero.mcts.network import NetworkEvaluator
from pencilzero.training.selfplay.games import Games
from pencilzero.training.targets import Positions, examples_of

_KEPT_POSITIONS = 2000
"""Always as many, where there are enough, since a larger sample has more repeats."""
_EVALUATED_POSITIONS = 128


class FreshGames:
    """The games that end after `network` was published."""

    def __init__(self, game: Game, network: NetworkEvaluator) -> None:
        self._game, self._network = game, network
        self._verdicts: list[int] = []
        self._kept: list[Games] = []
        self._positions = 0

    def add(self, games: Games) -> None:
        if self._positions < _KEPT_POSITIONS:
            self._kept.append(games)
        self._positions += len(games.positions.states)
        self._verdicts += games.verdicts()

    def figures(self) -> dict[str, Any]:
        if not self._positions:
            return {}
        outcomes = np.array(self._verdicts)
        kept = Positions.joined(games.with_finals() for games in self._kept)
        kept = kept.take(np.arange(min(len(kept.states), _KEPT_POSITIONS)))
        count = len(kept.states)
        spread = np.linspace(0, count - 1, min(count, _EVALUATED_POSITIONS), dtype=np.int64)
        return {
            "game_length": self._positions / len(outcomes),
            "wins": {
                f"seat_{s}": float(np.mean(outcomes == WON + s)) for s in range(self._game.seats)
            },
            "distinct_share": len(set(map(np.ndarray.tobytes, kept.states))) / count,
            **self._against_network(kept.take(spread)),
        }

    def _against_network(self, positions: Positions) -> dict[str, float]:
        game = self._game
        examples = examples_of(game, positions, np.zeros(len(positions.states), np.int64))
        logits, values = self._network(examples.observations)
        priors = softmax(np.where(examples.legal, logits.astype(float), -np.inf), axis=1)
        ends = zip(positions.finals, examples.to_move.tolist(), strict=True)
        returns = [State(game, final).returns[mover] for final, mover in ends]
        divergences = rel_entr(examples.policies, np.maximum(priors, 1e-30)).sum(axis=1)
        return {
            "policy_entropy": float(entr(priors).sum(axis=1).mean()),
            "search_divergence": float(divergences.mean()),
            "value_error": float(np.square(values[:, 0] - returns).mean()),
        }
