"""YAML files only: Hydra's groups of settings, and the presets of a few games."""
