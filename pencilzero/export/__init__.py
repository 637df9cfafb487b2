"""Exports that play by themselves: a game's compiled hooks, and the search, as WebAssembly."""
