"""The switches and constants of a search."""

from typing import NamedTuple

import yaml

from pencilzero.configs import defaults_text

_DEFAULTS = yaml.safe_load(defaults_text("train"))["search"]
ALGORITHMS = "gumbel", "puct"


class SearchOptions(NamedTuple):
    gumbel: bool = False
    """Gumbel search with sequential halving, in place of PUCT."""
    proofs: bool = True
    """Prove wins, losses and draws in the tree."""
    leaves: int = 1
    """How many leaves of one tree may wait for the network at once."""
    noisy: bool = False
    """Explore at the root, as self-play does."""
    temperature: float = 1.0
    """Above 1, the network's priors are flattened, so that its second choices get a look."""
    caution: float = 0.0
    """Above 0, choose by value less `caution` / sqrt(visits), and not by visits."""
    c_puct: float = _DEFAULTS["c_puct"]
    """PUCT: the weight of the prior against the value."""
    first_play_penalty: float = 0.25
    """PUCT: how much worse than its parent an unvisited move is taken to be."""
    noise: float = _DEFAULTS["noise"]
    """PUCT: the share of Dirichlet noise in a noisy root's priors."""
    considered: int = _DEFAULTS["considered"]
    """Gumbel: the moves that enter sequential halving."""
    value_scale: float = _DEFAULTS["value_scale"]
    """Gumbel: the weight of the value against the prior's logit."""
