"""Heads: from a trunk's features to a logit for each action and one for each seat."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from pencilzero.envs.core.encoding import Encoding

_SUMMARY = 64


class DenseHeads(nn.Module):
    def __init__(self, width: int, actions: int, seats: int) -> None:
        super().__init__()
        self.policy = nn.Linear(width, actions)
        self.value = nn.Linear(width, seats)

    def forward(self, features: Tensor, observations: Tensor) -> tuple[Tensor, Tensor]:
        return self.policy(features), self.value(features)


class PlaceHeads(nn.Module):
    """Scores each action at its spots on a policy map, so what one place learns, all know."""

    spots: Tensor

    def __init__(self, encoding: Encoding, width: int, seats: int) -> None:
        super().__init__()
        assert encoding.spots is not None
        self.places = encoding.place_count
        layers = 1 + max((layer for spots in encoding.spots for layer, _ in spots), default=0)
        self.focus = None if encoding.focus is None else list(encoding.planes).index(encoding.focus)

        unplaced = sum(not spots for spots in encoding.spots)
        self.register_buffer(
            "spots",
            torch.tensor(_spot_indices(encoding.spots, self.places, layers)),
            persistent=False,
        )

        self.map = nn.Linear(width, layers)
        self.summary = nn.Sequential(nn.Linear(width, _SUMMARY), nn.ReLU())
        self.unplaced = nn.Linear(_SUMMARY, unplaced) if unplaced else None
        self.value = nn.Linear(_SUMMARY, seats)

    def forward(self, features: Tensor, observations: Tensor) -> tuple[Tensor, Tensor]:
        pooled = features.sum(dim=1) / self.places
        # The bias comes after the transposition, where it is added to long rows, which is quicker.
        policy_map = (features @ self.map.weight.T).transpose(1, 2) + self.map.bias[:, None]
        if self.focus is not None:
            focus = observations[:, self.focus : self.focus + 1].flatten(2)
            policy_map = policy_map * focus
            # In the mean alone, the few places that matter would be drowned out.
            share = focus / focus.sum(dim=2, keepdim=True).clamp(min=1)
            pooled = pooled + (share @ features).flatten(1)
        summary = self.summary(pooled)
        scores = [policy_map.flatten(1)]
        if self.unplaced is not None:
            scores.append(self.unplaced(summary))
        scores.append(summary[:, :1] * 0)
        return torch.cat(scores, dim=1)[:, self.spots].sum(dim=2), self.value(summary)


def _spot_indices(
    spots: Sequence[Sequence[tuple[int, int]]], places: int, layers: int
) -> list[list[int]]:
    """List each action's indices into [the policy map, actions with no spot, a padding zero]."""
    indices, after_map = [], layers * places
    for own in spots:
        indices.append([layer * places + place for layer, place in own] or [after_map])
        after_map += not own
    most = max(map(len, indices))
    return [row + [after_map] * (most - len(row)) for row in indices]
