import json

import pytest

import pencilzero as pz


@pytest.fixture(scope="session")
def small_game():
    return pz.make("connect4", rows=4, cols=5)


@pytest.fixture(scope="session")
def record():
    """Make up the record of a game. `winner` is a seat, or None for a draw."""

    def make(seats, winner, opening):
        losing = -1 / max(len(seats) - 1, 1)
        returns = [1.0 if seat == winner else losing for seat in range(len(seats))]
        return {
            "format_version": 1,
            "game": "made-up",
            "seed": 0,
            "opening": opening,
            "opening_moves": 1,
            "seats": list(seats),
            "moves": [str(opening)],
            "returns": [0.0] * len(seats) if winner is None else returns,
        }

    return make


@pytest.fixture(scope="session")
def pairs(record):
    """Make up a match from its pairs: `wl` is won by `first` from seat 0, then lost from seat 1."""

    def make(first, second, results):
        return [
            game
            for opening, (home, away) in enumerate(results)
            for game in (
                record((first, second), {"w": 0, "l": 1, "d": None}[home], opening),
                record((second, first), {"w": 1, "l": 0, "d": None}[away], opening),
            )
        ]

    return make


@pytest.fixture(scope="session")
def logged():
    """The games in a folder's log, in an order that does not depend on which ended first."""

    def read(folder):
        return list(map(json.loads, sorted((folder / "games.jsonl").read_text().splitlines())))

    return read


@pytest.fixture(scope="session")
def save_checkpoint(small_game):
    """Give a run a checkpoint with random weights, which differ for odd and even steps."""
    from pencilzero.models.checkpoint import Checkpoint, Progress, checkpoint_path
    from pencilzero.models.families import default_family

    network = default_family(small_game).sized_for(small_game)
    weights = [network.new_weights(small_game, seed) for seed in range(2)]

    def save(run, step):
        progress = Progress(60.0 * step, 10 * step, step)
        checkpoint = Checkpoint(small_game.identity(), network, weights[step % 2], b"", progress)
        path = checkpoint_path(run, step)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(checkpoint.packed())
        return path

    return save
