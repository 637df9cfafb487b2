"""The reasons for which a position is not solved."""

from pencilzero.base.errors import UserError

ENDLESS = (
    "this game can repeat a position and sets no limit on moves, so no search reaches the end of "
    "every line"
)


class TooLarge(UserError):
    """A position could not be solved within the limits."""


class Unsolvable(TooLarge):
    """A position is out of the solver's reach for a cause that lies in the rules."""


class Undefined(Unsolvable):
    """With three or four seats, the result may depend on how one of them breaks a tie."""
