"""What a player is told: the goal, what a click does, why one is refused, and why a game ended."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from pencilzero.envs.core.game import State
from pencilzero.envs.core.layout import ONGOING, OUTCOME, Stuck
from pencilzero.envs.core.picture import Ending, Picture
from pencilzero.envs.core.rules import LastMoveWins, Rules
from pencilzero.envs.notation.catalogue import paragraphs_of

_GOALS = {
    False: "Make the last move: whoever cannot move loses.",
    True: "Misère: leave the last move to your opponent. Whoever cannot move wins.",
}


def goal_of(rules: Rules) -> str:
    """The first paragraph of the rules, unless `misere` has turned it round."""
    if isinstance(rules, LastMoveWins) and rules.misere != type(rules).misere:
        return _GOALS[rules.misere]
    return "".join(paragraphs_of(type(rules))[:1])


def seat_names(state: State) -> list[str]:
    return [state.game.rules.name_of_seat(state.array, seat) for seat in range(state.game.seats)]


def prompt(state: State) -> str:
    return "" if state.is_over else state.game.rules.click_help(state.array.copy())


def remark(states: Sequence[State]) -> str:
    """Return the game's latest remark on the run of moves that the last mover has made."""
    for before, after in zip(states[-2::-1], states[::-1]):
        if before.to_move != states[-2].to_move:
            break
        found = before.game.rules.remark_on(before.array.copy(), after.array.copy())
        if found and not after.is_over:
            return found
    return ""


def ending(state: State) -> Ending:
    """Of a game that is over."""
    rules, winner = state.game.rules, state.winner
    counter = rules.tie_counter
    if winner is None and counter is not None and state.array[counter] >= state.game.longest:
        return Ending(f"The limit of {state.game.longest} moves is reached.")
    if own := rules.explain_end(state.array.copy(), winner):
        return own
    names = seat_names(state)
    wins_by_it = rules.when_stuck() == Stuck.WINS
    if winner is not None and (winner == state.to_move) == wins_by_it and _is_stuck(state):
        fate = "wins" if wins_by_it else "loses"
        return Ending(f"No move is left for {names[state.to_move]}, and that {fate}.")
    if winner is None:
        return Ending("Nobody has reached the goal, and no move is left.")
    return Ending(f"{names[winner]} has reached the goal. {goal_of(rules)}")


def illustrated(state: State) -> Picture:
    """The picture, with what decided the game marked on it."""
    picture = state.picture()
    shapes = ending(state).shapes if state.is_over else ()
    return replace(picture, shapes=[*picture.shapes, *shapes])


def why_refused(state: State, clicked: Sequence[str]) -> str:
    """The game's reason against the move that these clicks make, or else most that they begin."""
    game, legal, clicks = state.game, set(state.legal_actions.tolist()), tuple(clicked)
    routes = state.picture().clicks_for(game.actions).values()
    illegal = {action: route for action, route in enumerate(routes) if action not in legal}
    meant = [action for action, route in illegal.items() if route in (clicks, clicks[::-1])]
    meant = meant or [action for action, route in illegal.items() if route[: len(clicks)] == clicks]
    if state.is_over or not clicks or not meant:
        return f"That is not a move. {prompt(state)}".strip()
    reasons = Counter(game.rules.why_illegal(state.array.copy(), action) for action in meant)
    return f"Not there: {reasons.most_common(1)[0][0]}."


def _is_stuck(state: State) -> bool:
    """Whether the game would be over for want of a move, even if no move had ended it."""
    if state.game.rules.when_stuck() not in (Stuck.WINS, Stuck.LOSES):
        return False
    array = state.array.copy()
    array[OUTCOME] = ONGOING
    return State(state.game, array).is_over
