# The groups of `pencilzero train`. `--help` lists every setting, with its default.
defaults:
  - model: auto
  - search: gumbel
  - _self_
