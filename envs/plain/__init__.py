"""Games in plain Python, behind the same compiled entry points as every other game."""
