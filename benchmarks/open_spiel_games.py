"""How agents for OpenSpiel's games score after minutes of training, against OpenSpiel's own MCTS.

    python benchmarks/open_spiel_games.py FOLDER

Every game is trained with the defaults. Runs and tournaments are kept in FOLDER, so the same
command goes on where it stopped. Only the training depends on the clock.
"""

import contextlib
import re
import sys
from collections.abc import Sequence
from pathlib import Path

from common.reporting import Row, new_parser, print_table

import pencilzero as pz

GAMES = "breakthrough(rows=6,columns=6)", "othello", "mancala", "clobber", "havannah(board_size=5)"


def match(game: pz.Game, agent: str, opponent: str, games: int, out: Path) -> Row:
    """Play pairs of games from random openings, and count the agent's results."""
    played = pz.tournament({"ours": agent, "theirs": opponent}, env=game, games=games, out=str(out))
    returns = [each["returns"][each["seats"].index("ours")] for each in played.games]
    wins, losses = sum(value > 0 for value in returns), sum(value < 0 for value in returns)
    draws = len(returns) - wins - losses
    return {
        "Opponent": f"`{opponent}`",
        "Won, drawn, lost": f"{wins}, {draws}, {losses}",
        "Score": f"{100 * (wins + draws / 2) / len(returns):.3g}%",
    }


def main(arguments: Sequence[str] | None = None) -> None:
    parser = new_parser(__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--names", nargs="+", default=GAMES, help="OpenSpiel's game strings")
    parser.add_argument("--minutes", type=float, default=3, help="of training, for each")
    parser.add_argument("--cores", type=int, default=1, help="for training")
    parser.add_argument("--simulations", type=int, default=200, help="for one of our moves")
    parser.add_argument(
        "--opponents", nargs="*", default=["openspiel:1000"], help="none: only train"
    )
    parser.add_argument("--games", type=int, default=40, help="against each opponent")
    given = parser.parse_args(arguments)

    rows = []
    for name in given.names:
        game = pz.make("openspiel", game=name)
        run = given.folder / _as_file(f"{name} {given.minutes:g} {given.cores}")
        with contextlib.redirect_stdout(sys.stderr):  # A run that has finished is left as it is.
            pz.train(game, run_dir=run, cores=given.cores, budget={"minutes": given.minutes})
        for opponent in given.opponents:
            out = given.folder / _as_file(f"{run.name} {given.simulations} {opponent}")
            result = match(game, f"{run}@{given.simulations}", opponent, given.games, out)
            rows.append({"Game": f"`{name}`", "Minutes": f"{given.minutes:g}"} | result)
            print(rows[-1], file=sys.stderr, flush=True)
    if rows:
        print_table(rows)


def _as_file(words: str) -> str:
    return re.sub(r"\W+", "-", words)


if __name__ == "__main__":
    main()
