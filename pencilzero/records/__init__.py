"""Records of games: ours, and those of other programs."""
