"""AlphaZero in one page (Silver et al. 2018), with Gumbel search (Danihelka et al. 2022).

    python examples/alphazero.py

A search that a network guides plays better than the network alone. So the network learns to
predict the search's policy and the game's winner, which makes the next search better still.
"""

from collections import deque
from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

import pencilzero as pz

GAMES_AT_ONCE, SIMULATIONS = 128, 16
BUFFER, BATCH, STEPS_A_MOVE = 20_000, 128, 4

Example = tuple[np.ndarray, ...]


class Network(nn.Module):
    """Observations to logits of the actions, and logits of who wins, counted from the mover."""

    def __init__(self, game: pz.Game, width: int = 256) -> None:
        super().__init__()
        inputs = game.initial().observation().size
        self.body = nn.Sequential(
            nn.Flatten(), nn.Linear(inputs, width), nn.ReLU(), nn.Linear(width, width), nn.ReLU()
        )
        self.policy, self.wins = nn.Linear(width, len(game.actions)), nn.Linear(width, game.seats)

    def forward(self, observations: Tensor) -> tuple[Tensor, Tensor]:
        features = self.body(observations)
        return self.policy(features), self.wins(features)


def self_play(game: pz.Game, network: Network, rng: np.random.Generator) -> Iterator[list[Example]]:
    """Make a move in every game, and yield the positions of those that have just ended."""
    envs = pz.vector_env(game, GAMES_AT_ONCE)
    histories: list[list[Example]] = [[] for _ in range(len(envs))]
    while True:
        observations, legal, to_move = envs.observe()
        found = pz.search(envs, network, SIMULATIONS, seed=rng)
        for history, *position in zip(histories, observations, legal, found.policies, to_move):
            history.append(tuple(position))
        returns, done = envs.step(found.actions)

        examples = []
        for index in np.flatnonzero(done):
            # The winner's share is 1 and the others' 0, and a draw is shared evenly.
            shares = (returns[index] * (game.seats - 1) + 1) / game.seats
            examples += [(*seen, np.roll(shares, -mover)) for *seen, mover in histories[index]]
            histories[index].clear()
        yield examples


def loss(network: Network, batch: list[Example]) -> Tensor:
    observations, legal, policies, shares = (torch.tensor(np.stack(part)) for part in zip(*batch))
    logits, wins = network(observations)
    return cross_entropy(logits.masked_fill(~legal, -1e9), policies) + cross_entropy(wins, shares)


def train(game: pz.Game, moves: int, seed: int = 0) -> Network:
    """For a game of two seats or more. Each game at once gets so many moves."""
    torch.manual_seed(seed)
    rng, network = np.random.default_rng(seed), Network(game)
    optimiser = torch.optim.AdamW(network.parameters(), lr=2e-3)
    buffer: deque[Example] = deque(maxlen=BUFFER)
    for _, examples in zip(range(moves), self_play(game, network, rng)):
        buffer += examples
        for _ in range(STEPS_A_MOVE if len(buffer) >= BATCH else 0):
            optimiser.zero_grad()
            loss(network, [buffer[row] for row in rng.integers(len(buffer), size=BATCH)]).backward()
            optimiser.step()
    return network


if __name__ == "__main__":
    game = pz.make("hex", size=5)
    networks = {"trained": train(game, moves=600), "new": Network(game)}
    agents = {name: pz.agent(network, game, simulations=32) for name, network in networks.items()}
    print(pz.tournament(agents | {"minimax:2": "minimax:2"}, games=100))
