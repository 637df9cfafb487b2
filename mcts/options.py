"""The switches and constants of a search, as the kernels take them."""

from typing import NamedTuple

ALGORITHMS = "gumbel", "puct"


class SearchOptions(NamedTuple):
    gumbel: bool = False
    """Gumbel search with sequential halving, in place of PUCT."""
    noisy: bool = False
    """Explore at the root, as self-play does."""
    temperature: float = 1.0
    """Above 1, the network's priors are flattened, so that its second choices get a look."""
    caution: float = 0.0
    """Above 0, choose by value less `caution` / sqrt(visits), and not by visits."""
    first_play_penalty: float = 0.25
    """PUCT: how much worse than its parent an unvisited move is taken to be."""
    proofs: bool = True
    """Prove exact returns in the tree."""
    narrows: bool = False
    """Try only the moves that the game's hook `narrow` leaves, if it has one."""
    transpositions: bool = False
    """Search a position once, however it is reached. This is for a `Team` with one leaf a batch."""
    leaves: int = 1
    """The leaves of one tree in a batch, which virtual loss keeps apart."""
    c_puct: float = 1.5
    """PUCT: the weight of the prior against the value."""
    noise: float = 0.25
    """PUCT: the share of Dirichlet noise at the root."""
    considered: int = 16
    """Gumbel: how many moves enter sequential halving."""
    value_scale: float = 0.2
    """Gumbel: the weight of the value against a logit."""
