"""How each of the zoo's agents is trained, and the other boards on which it is measured."""

from typing import Any, NamedTuple

Options = dict[str, Any]


class Recipe(NamedTuple):
    minutes: int = 5
    vary: dict[str, list[int]] = {}
    boards: tuple[Options, ...] = ()
    """A smaller and a larger one than the default."""
    any_instance: bool = False


def _sizes(minutes: int, practised: list[int], *measured: int) -> Recipe:
    return Recipe(minutes, {"size": practised}, tuple({"size": size} for size in measured))


def _oblongs(minutes: int, rows: list[int], cols: list[int], *measured: tuple[int, int]) -> Recipe:
    boards = tuple({"rows": height, "cols": width} for height, width in measured)
    return Recipe(minutes, {"rows": rows, "cols": cols}, boards)


RECIPES = {
    "atari_go": _sizes(10, [7, 9, 11], 7, 11),
    "bridg_it": _sizes(5, [4, 5, 7], 4, 7),
    "cats_and_dogs": _sizes(10, [6, 8, 10], 6, 10),
    "connect4": _oblongs(5, [6, 7], [7, 8], (5, 6), (7, 8)),
    "domineering": _oblongs(15, [6, 8, 10], [6, 8, 10], (6, 6), (10, 10)),
    "dots_and_boxes": _oblongs(10, [3, 5, 6], [3, 5, 6], (3, 3), (6, 6)),
    "gomoku": _sizes(30, [9, 11, 15], 7, 15),
    "hex": _sizes(30, [7, 9, 11, 13], 7, 9, 13),
    "infection": _sizes(5, [6, 8], 4, 8),
    "pen_halma": _oblongs(10, [8, 10], [6, 8], (8, 6), (10, 8)),
    "pen_soccer": Recipe(
        40,
        {"width": [6, 8], "length": [8, 10, 12]},
        ({"width": 6, "length": 8}, {"width": 8, "length": 12}),
    ),
    "product": _sizes(10, [4, 5, 6], 4, 6),
    "slimetrail": _sizes(5, [7, 9], 6, 9),
    "stop_gate": _oblongs(10, [6, 8, 10], [6, 8, 10], (6, 6), (10, 10)),
    "traffic_lights": Recipe(5, {"cols": [3, 4, 5]}, ({"cols": 3}, {"cols": 5})),
    "triskelion": _sizes(5, [4, 5, 6], 4, 6),
    "y": _sizes(10, [9, 11, 13], 9, 13),
    **dict.fromkeys(
        ("col", "hackenbush", "nim", "coin_strip", "welter", "digital_deletions"),
        Recipe(any_instance=True),
    ),
    **dict.fromkeys(("rim", "rayles"), Recipe(2, any_instance=True)),
    **dict.fromkeys(("sprouts", "pie"), Recipe(2)),
}
"""Any other game has the default recipe."""


def settings_of(name: str, defaults: Options) -> list[str]:
    """The arguments of `pencilzero train`. Naming the default board has the run rated on it."""
    recipe = RECIPES.get(name, Recipe())
    return [
        f"env={name}",
        *(f"env.{side}={defaults[side]}" for side in recipe.vary),
        *(f"vary.{side}={values}".replace(" ", "") for side, values in recipe.vary.items()),
        *["instances=random"] * recipe.any_instance,
        f"budget.minutes={recipe.minutes}",
        "seed=0",
    ]
