# Each move is followed by six rolls, which 16 simulations would hardly sample.
search:
  simulations: 48
