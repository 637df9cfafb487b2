"""Infer an `Encoding` for a game that gives only its rules and an observation.

Seeded random games show which planes are whose, which cells each move is, and whether the seats
play in different directions. The result is a stored format: users' networks depend on it, so for a
given game it must never change without a migration. Nothing in it depends on NumPy's generators, or
on the order of a sum of floats.
"""
