# The groups of `pencilzero train`. None is chosen here, so that a run can tell what its user chose.
# `--help` lists every setting, with its default.
defaults:
  - model: null
  - search: null
  - _self_
