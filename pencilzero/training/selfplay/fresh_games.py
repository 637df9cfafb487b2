"""Why a run does well or badly: figures of fresh games, which the network has not learned from."""

from collections import Counter
from typing import Any

import numpy as np
from scipy.special import entr, rel_entr, softmax

from pencilzero.envs.core.game import Game
from pencilzero.envs.core.layout import OUTCOME, WON, Ints, payoff
from pencilzero.mcts.network import NetworkEvaluator
from pencilzero.training.targets import Positions, examples_of

_KEPT_POSITIONS = 2000
"""Always as many, where there are enough, since a larger sample has more repeats."""
_EVALUATED_POSITIONS = 128


class FreshGames:
    """The games that end after `network` was published."""

    def __init__(self, game: Game, network: NetworkEvaluator) -> None:
        self._game, self._network = game, network
        self._outcomes: Counter[int] = Counter()
        self._kept: list[Positions] = []
        self._positions = 0

    def add(self, positions: Positions, final: Ints) -> None:
        if self._positions < _KEPT_POSITIONS:
            self._kept.append(positions.ending_in(final))
        self._positions += len(positions.states)
        self._outcomes[int(final[OUTCOME])] += 1

    def figures(self) -> dict[str, Any]:
        if not (games := self._outcomes.total()):
            return {}
        kept = Positions.joined(self._kept).take(np.s_[:_KEPT_POSITIONS])
        count = len(kept.states)
        spread = np.linspace(0, count - 1, min(count, _EVALUATED_POSITIONS), dtype=np.int64)
        return {
            "game_length": self._positions / games,
            "wins": {f"seat_{s}": self._outcomes[WON + s] / games for s in range(self._game.seats)},
            "distinct_share": len(set(map(np.ndarray.tobytes, kept.states))) / count,
            **self._against_network(kept.take(spread)),
        }

    def _against_network(self, positions: Positions) -> dict[str, float]:
        game = self._game
        examples = examples_of(game, positions, np.zeros(len(positions.states), np.int64))
        logits, values = self._network(examples.observations)
        priors = softmax(np.where(examples.legal, logits.astype(float), -np.inf), axis=1)
        ends = zip(positions.finals[:, OUTCOME].tolist(), examples.to_move.tolist(), strict=True)
        returns = [payoff(outcome, mover, game.seats) for outcome, mover in ends]
        divergences = rel_entr(examples.policies, np.maximum(priors, 1e-30)).sum(axis=1)
        return {
            "policy_entropy": float(entr(priors).sum(axis=1).mean()),
            "search_divergence": float(divergences.mean()),
            "value_error": float(np.square(values[:, 0] - returns).mean()),
        }
