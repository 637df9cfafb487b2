"""Checks of a game's code, and messages that say what is wrong with it."""
