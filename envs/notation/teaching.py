"""What a player is told: the goal, what a click does, why one is refused, and why a game ended."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from pencilzero.envs.core.game import State
from pencilzero.envs.core.layout import CHANCE, HEADER, ONGOING, OUTCOME, Ints, Stuck
from pencilzero.envs.core.picture import Ending, Picture
from pencilzero.envs.core.rules import LastMoveWins, Rules
from pencilzero.envs.notation.catalogue import paragraphs_of
from pencilzero.envs.notation.diagrams import write_diagram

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


def mover_name(state: State) -> str:
    """Return what players call the seat to move, or the dice."""
    seat = state.to_move
    return "Chance" if seat == CHANCE else state.game.rules.name_of_seat(state.array, seat)


def text_of(rules: Rules, state: Ints) -> str:
    """Return what stands in for a drawing: the game's text, its diagram, or else its numbers."""
    if (own := rules.text(state.copy())) is not None:
        return own
    if (plan := rules.board_plan()) and not plan.instead:
        return write_diagram(rules, state)
    return f"The state's numbers: {' '.join(map(str, state[HEADER:].tolist()))}"


def prompt(state: State) -> str:
    if state.is_over or state.to_move == CHANCE:
        return ""
    hint = state.game.rules.click_help(state.array.copy())
    return "Choose a move." if hint == Rules.click_hint and not state.picture().shapes else hint


def remark(states: Sequence[State]) -> str:
    """Return the game's latest remark on the run of moves that the last mover has made."""
    for before, after in zip(states[-2::-1], states[::-1]):
        if before.to_move != states[-2].to_move:
            break
        found = before.game.rules.remark_on(before.array.copy(), after.array.copy())
        if found and not after.is_over:
            return found
    return ""


def result(state: State) -> str:
    """Return who has won a game that is over, without a full stop. Graded returns are given too."""
    game, winner = state.game, state.winner
    if game.seats == 1:
        solved = "Solved" if winner == 0 else "A dead end: not solved"
        return f"The return is {state.returns[0]:+.2f}" if game.is_graded else solved
    verdict = "A draw" if winner is None else f"{seat_names(state)[winner]} wins"
    if (full := game.rules.full_margin()) and winner is not None:
        return f"{verdict} by {round(state.returns[winner] * full)}"
    if game.is_graded and any(state.returns):
        return f"{verdict}, with returns of {' and '.join(f'{r:+.2f}' for r in state.returns)}"
    return verdict


def score(state: State) -> str:
    """Return a sentence with the points of a game that is over, or none if it counts none."""
    if (scores := state.scores) is None:
        return ""
    points = (f"{name} {points:g}" for name, points in zip(seat_names(state), scores))
    return f"Score: {', '.join(points) if len(scores) > 1 else format(scores[0], 'g')}."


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
