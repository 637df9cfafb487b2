"""An exported module in Node against the same agent in Python: its moves, and its speed.

    python benchmarks/exported.py FOLDER [GAME ...] [--agent zoo]

Both search each position of some games once, at 200 simulations. Times are the processor's.
"""

import argparse
import json
import random
import subprocess
import time
from pathlib import Path

import pencilzero as pz
from pencilzero.cli import main as command

SIMULATIONS, POSITIONS = 200, 400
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


def lines_of(game: pz.Game, agent: str) -> list[list[str]]:
    """The openings of unlike games, so that neither side gains much from its cache."""
    player, rng, lines = pz.agent(f"{agent}@0", game), random.Random(0), list[list[str]]()
    while len(lines) <= POSITIONS:
        state, line = game.initial(), list[str]()
        while not state.is_over and len(line) < rng.randint(4, max(game.longest // 2, 5)):
            is_random = rng.random() < 0.4
            line.append(rng.choice(state.legal_moves()) if is_random else player.choose(state))
            state = state.play(line[-1])
        lines += [line] * (len(state.legal_actions) > 1)
    return lines


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("games", nargs="*", default=["connect4", "hex", "dots_and_boxes", "col"])
    parser.add_argument("--agent", default="zoo")
    given = parser.parse_args()
    for name in given.games:
        game, module = pz.make(name), given.folder.resolve() / f"{name}.mjs"
        command(["export", f"agent={given.agent}", f"env={name}", f"out={module}"])
        lines, agent = lines_of(game, given.agent), pz.agent(f"{given.agent}@{SIMULATIONS}", game)
        first, *states = map(game.initial().play_all, lines)
        agent.choose(first)
        began = time.process_time()
        ours = [agent.choose(state) for state in states]
        seconds = time.process_time() - began
        question = json.dumps([module.as_uri(), SIMULATIONS, lines])
        node = ["node", "--input-type=module", "--eval", IN_NODE]
        theirs, their_seconds = json.loads(subprocess.check_output(node, input=question, text=True))
        same = sum(a == b for a, b in zip(ours, theirs, strict=True))
        print(
            f"{name}: the same move in {same} of {POSITIONS}; "
            f"{1000 * their_seconds / POSITIONS:.1f} ms a move, "
            f"which is {seconds / their_seconds:.0%} of Python's speed",
            flush=True,
        )


if __name__ == "__main__":
    main()
