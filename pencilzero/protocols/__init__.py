"""Our games and agents behind other programs' interfaces: GTP, PettingZoo and Gymnasium."""
