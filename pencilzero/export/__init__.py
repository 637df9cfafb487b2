"""Compile a game's hooks, the search and a network to WebAssembly, to play without Python."""
