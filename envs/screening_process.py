"""The second process of `screening`: it reads a game's rules, and writes their fault or nothing."""

import pickle
import sys
from pathlib import Path

from pencilzero.envs.core.conformance import grave_fault
from pencilzero.envs.core.game import Game
from pencilzero.envs.registry import load_game_file

if __name__ == "__main__":
    game_file, answer = map(Path, sys.argv[1:])
    pickled = sys.stdin.buffer.read()
    load_game_file(game_file)
    answer.write_text(grave_fault(Game(pickle.loads(pickled))) or "", "utf-8")
