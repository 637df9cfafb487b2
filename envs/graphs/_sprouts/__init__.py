"""The sheet of a game of Sprouts: its topology, its planes and its picture."""
