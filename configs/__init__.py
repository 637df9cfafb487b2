"""Hydra's YAML: the default settings of each command. Some games have presets."""
