# Its hard positions lie half way through a short game, and far from good play.
selfplay:
  opening_moves: 7
