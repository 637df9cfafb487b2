"""An exported module in Node beside the same agent in Python: its moves, and its speed.

    python benchmarks/exported.py FOLDER [GAME ...]

Both search the same positions once each, on one core. The times are CPU times. The modules and
the results are kept in FOLDER, so the same command goes on where it stopped.
"""

import contextlib
import json
import random
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path

from common.reporting import Results, Row, new_parser, print_table

import pencilzero as pz
from pencilzero import cli, zoo

SIMULATIONS = 200
IN_NODE = """
import { readFileSync } from "node:fs";
const [url, simulations, [first, ...lines]] = JSON.parse(readFileSync(0, "utf8"));
const { newGame, chooseMove } = await import(url);
const states = await Promise.all(lines.map((line) => newGame(line)));
await chooseMove(await newGame(first), { milliseconds: 1000 }); // V8 optimises what has run.
const [moves, before] = [[], process.cpuUsage()];
for (const state of states) moves.push(await chooseMove(state, { simulations }));
const { user, system } = process.cpuUsage(before);
console.log(JSON.stringify([moves, (user + system) / 1e6]));
"""


def lines_of(game: pz.Game, count: int) -> list[list[str]]:
    """Play the openings of unlike games, so that neither side gains much from its cache."""
    player, rng, lines = pz.agent("zoo@0", game), random.Random(0), list[list[str]]()
    while len(lines) < count:
        state, line = game.initial(), list[str]()
        while not state.is_over and len(line) < rng.randint(4, max(game.longest // 2, 5)):
            is_random = rng.random() < 0.4
            line.append(rng.choice(state.legal_moves()) if is_random else player.choose(state))
            state = state.play(line[-1])
        lines += [line] * (len(state.legal_actions) > 1)
    return lines


def compare(name: str, positions: int, folder: Path) -> Row:
    game, module = pz.make(name), folder.resolve() / f"{name}.mjs"
    with contextlib.redirect_stdout(sys.stderr):
        cli.run_command(["export", "agent=zoo", f"env={name}", f"out={module}"])
    lines, agent = lines_of(game, 1 + positions), pz.agent(f"zoo@{SIMULATIONS}", game)
    first, *states = map(game.initial().play_all, lines)
    agent.choose(first)
    began = time.process_time()
    in_python = [agent.choose(state) for state in states]
    python_seconds = time.process_time() - began

    question = json.dumps([module.as_uri(), SIMULATIONS, lines])
    node = ["node", "--input-type=module", "--eval", IN_NODE]
    in_node, node_seconds = json.loads(subprocess.check_output(node, input=question, text=True))
    same = sum(a == b for a, b in zip(in_python, in_node, strict=True))
    return {
        "Game": f"`{name}`",
        "Network": zoo.resolve("zoo", game).network.name,
        "The same move": f"{same} of {positions}",
        "A move in Node": f"{1000 * node_seconds / positions:.1f} ms",
        "In Python": f"{1000 * python_seconds / positions:.1f} ms",
    }


def main(arguments: Sequence[str] | None = None) -> None:
    parser = new_parser(__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("games", nargs="*", default=["connect4", "hex", "col"])
    parser.add_argument("--positions", type=int, default=400)
    given = parser.parse_args(arguments)
    results = Results(given.folder / "exported.json", {"positions": given.positions})
    print_table([results.once(g, compare, g, given.positions, given.folder) for g in given.games])


if __name__ == "__main__":
    main()
