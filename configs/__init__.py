"""Hydra's YAML: the default settings of each command. Some games have presets."""

from importlib import resources


def defaults_text(command: str) -> str:
    return (resources.files(__name__) / f"{command}.yaml").read_text("utf-8")
