"""The switches and constants of a search: as a run's settings, and as the kernels take them."""

from dataclasses import dataclass
from typing import NamedTuple

from pencilzero.configs import setting

ALGORITHMS = "gumbel", "puct"


@dataclass
class SearchSettings:
    algorithm: str = setting("gumbel", "or just search=puct", choices=ALGORITHMS)
    simulations: int | None = setting(
        None, "for each move: 16 with tables, and otherwise 32", 1, 100_000
    )
    proofs: bool = setting(True, "prove wins, losses and draws in the tree")
    cache: bool = setting(True, "remember the network's answers")
    reuse: bool = setting(True, "keep the subtree of the move played")
    leaves: int = setting(1, "leaves of one tree in a batch, kept apart by virtual loss", 1, 256)
    c_puct: float = setting(1.5, "PUCT: the weight of the prior against the value", 0, 100)
    noise: float = setting(0.25, "PUCT: the share of Dirichlet noise at the root", 0, 0.99)
    considered: int = setting(16, "Gumbel: the moves that enter sequential halving", 1, 4096)
    value_scale: float = setting(0.2, "Gumbel: the weight of the value against a logit", 0, 100)

    def options(self) -> "SearchOptions":
        own = {key: value for key, value in vars(self).items() if key in SearchOptions._fields}
        return SearchOptions(gumbel=self.algorithm == "gumbel", noisy=True, **own)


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
    proofs: bool = SearchSettings.proofs
    leaves: int = SearchSettings.leaves
    c_puct: float = SearchSettings.c_puct
    noise: float = SearchSettings.noise
    considered: int = SearchSettings.considered
    value_scale: float = SearchSettings.value_scale
