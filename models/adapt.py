"""Whether a trained network fits a game, and how it then plays. `adapt` is the one judge."""

import contextlib
import dataclasses
from collections.abc import Iterable
from dataclasses import dataclass

from pencilzero.base.errors import UserError
from pencilzero.envs import registry, sizes
from pencilzero.envs.core.game import Game
from pencilzero.envs.core.instances import OPTION, RANDOM, AnyInstance
from pencilzero.envs.core.options import declared_options
from pencilzero.envs.notation.catalogue import as_typed
from pencilzero.mcts.network import NetworkEvaluator
from pencilzero.models.checkpoint import Checkpoint
from pencilzero.models.family import Family
from pencilzero.models.turning import turned_like


class Misfit(UserError):
    """A network cannot play a game."""

    def __init__(self, checkpoint: Checkpoint, game: Game, reason: str) -> None:
        super().__init__(f"{checkpoint.name} does not fit {game}: {reason}")
        self.reason = reason


@dataclass(frozen=True)
class Fit:
    """How a network plays the game that was asked for."""

    checkpoint: Checkpoint
    asked: Game
    game: Game
    """The game that is searched. If it takes any instance, positions must be put into it."""
    is_resized: bool = False
    turns_like: Game | None = None
    """The network's own board, if only one of the two boards is reflected for a seat."""
    warning: str = ""
    """Why it may play far below its strength."""

    def evaluator(self) -> NetworkEvaluator:
        """Load the network, for searching `game`."""
        if self.turns_like:
            return turned_like(self.turns_like, self.game, self._evaluator_for)
        return self._evaluator_for(self.game)

    def standalone(self) -> tuple[Checkpoint, Game]:
        """Return the network as if it were made for this size, and the game that it then takes.

        This is the form that is exported. Raises UserError if the weights alone cannot play.
        """
        checkpoint, game = self.checkpoint, self.game
        if checkpoint.is_export:
            raise UserError(f"{checkpoint.file} is an export; name a run's folder or a checkpoint")
        if self.turns_like:
            raise UserError(
                f"{checkpoint.name} can play {game}, but its weights suit only boards of its shape"
            )
        if self.is_resized:
            weights = checkpoint.network.carried_over(checkpoint.weights, game)
            checkpoint = dataclasses.replace(checkpoint, weights=weights, graph=b"", sizes=[{}])
        if (game.encoding.shape, game.actions) == (self.asked.encoding.shape, self.asked.actions):
            game = self.asked
        return dataclasses.replace(checkpoint, game=game.identity()), game

    def _evaluator_for(self, game: Game) -> NetworkEvaluator:
        network, weights = self.checkpoint.network, self.checkpoint.weights
        if self.checkpoint.is_export:  # An ONNX file plays alike, whichever family made it.
            return Family.evaluator(network, game, weights, self.checkpoint.graph)
        if self.is_resized:
            return network.evaluator(game, network.carried_over(weights, game))
        return network.evaluator(game, weights, self.checkpoint.graph)


def adapt(checkpoint: Checkpoint, game: Game) -> Fit:
    """Fit a network to its own game, to another size of it, or to one of its instances.

    Raises `Misfit`, with the reason, for any other game.
    """
    own = checkpoint.game
    if (difference := game.difference(own)) is None:
        return _on_its_instance(Fit(checkpoint, game, game))
    if (own["name"], own["rules_version"]) == (game.name, game.rules.version):
        if own["options"].get(OPTION) == RANDOM and game.name in registry.built_in():
            return _embedded(checkpoint, game)
        if fit := _resized(checkpoint, game):
            return _on_its_instance(fit)
    raise Misfit(checkpoint, game, difference)


def fits_of(checkpoints: Iterable[Checkpoint], game: Game) -> list[Fit]:
    """Adapt those that fit. The ones that practised this very game most come first."""
    fits = []
    for checkpoint in checkpoints:
        with contextlib.suppress(Misfit):
            fits.append(adapt(checkpoint, game))
    return sorted(fits, key=lambda fit: (bool(fit.warning), fit.game != game))


def _on_its_instance(fit: Fit) -> Fit:
    """Refuse another map or picture, and warn of another start on the same board."""
    game, options = fit.game, declared_options(type(fit.game.rules))
    if game.has_random_starts:
        return fit
    for name, option in options.items():
        own = fit.checkpoint.game["options"].get(name, option.default)
        if option.changes != "instance" or own == game.options[name]:
            continue
        if any(other.built_in is not None for other in options.values()):
            remedy = "train on from it with init=, or train one for any with instances=random"
            raise Misfit(fit.checkpoint, game, f"it trained on another {name}; {remedy}")
        warning = fit.warning or f"practised only with {name}={as_typed(own)}"
        return dataclasses.replace(fit, warning=warning)
    return fit


def _embedded(checkpoint: Checkpoint, game: Game) -> Fit:
    own = registry.remake(checkpoint.game)
    assert isinstance(own.rules, AnyInstance)
    for name, option in declared_options(type(game.rules)).items():
        if option.changes == "rules" and own.options[name] != game.options[name]:
            theirs, ours = as_typed(own.options[name]), as_typed(game.options[name])
            raise Misfit(checkpoint, game, f"its {name} is {theirs}, not {ours}")
    if not own.rules.holds(game.rules):
        raise Misfit(checkpoint, game, f"it takes {own.rules.reach()}")
    return Fit(checkpoint, game, own)


def _resized(checkpoint: Checkpoint, game: Game) -> Fit | None:
    """Return None unless the two games differ only in the size of their grid."""
    if game.encoding.topology != "grid":
        return None
    sides = sizes.sides_of(game)
    own = {name: checkpoint.game["options"].get(name, side) for name, side in sides.items()}
    if not all(type(side) is int for side in own.values()) or not sizes.places_at(game, own):
        return None
    if sizes.resized(game, own).difference(checkpoint.game):
        return None
    if checkpoint.is_export or not checkpoint.network.takes_any_size:
        kind = "an export" if checkpoint.is_export else "a module of your own"
        raise Misfit(checkpoint, game, f"{kind} plays only its own size, {sizes.in_words(own)}")
    practised = [own | size for size in checkpoint.sizes]
    if sides in practised:
        return Fit(checkpoint, game, game, is_resized=True)
    boards = [sizes.resized(game, size) for size in practised]
    is_alike = any(bool(b.encoding.reflection) == bool(game.encoding.reflection) for b in boards)
    if not is_alike and len(sides) != 2:
        return None
    known = ", ".join(map(sizes.in_words, practised))
    warning = f"practised on {known}, and not on {sizes.in_words(sides)}"
    return Fit(checkpoint, game, game, True, None if is_alike else boards[0], warning)
