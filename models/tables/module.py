"""A table network in PyTorch: its definition, and its way to ONNX."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import leaky_relu

from pencilzero.envs.core.game import Game
from pencilzero.models.tables.family import Tables
from pencilzero.models.tables.weights import FOCUS, LEAK, MEAN, PEAK
from pencilzero.models.tables.wiring import (
    NO_PLANE,
    OUTSIDE,
    PATTERN_CELLS,
    PATTERN_ROWS,
    SYMBOLS,
)


class TableNet(nn.Module):
    """Maps observations to policy logits and to logits of who wins.

    A cell's features begin as a sum of table rows, one for each pattern of cells around it. A
    block mixes each cell's features, adds the board's mean, and hands the result to the neighbours.
    `Weights` describes the parameters.
    """

    def __init__(self, game: Game, family: Tables) -> None:
        super().__init__()
        for name, array in family.new_weights(game, torch.initial_seed()).items():
            self.register_parameter(name, nn.Parameter(torch.tensor(array)))
        self._wiring, self.family = family.wiring(game), family
        # [2, actions, spots]: a column for each spot, padded with one that scores nothing.
        actions = self._wiring.spot_actions
        self._spots = np.full(
            (2, len(game.actions), np.bincount(actions[0]).max()), actions.shape[1]
        )
        for side, action in np.ndindex(self._spots.shape[:2]):
            own = np.flatnonzero(actions[side] == action)
            self._spots[side, action, : len(own)] = own

    def forward(self, observations: Tensor) -> tuple[Tensor, Tensor]:
        wiring, w, planes = self._wiring, self.get_parameter, observations.flatten(2)
        turned = planes[:, wiring.reflecting_plane, :1] > 0.5
        inputs = planes[:, :, _indices(wiring.places[0])]
        if wiring.reflecting_plane != NO_PLANE:
            inputs = torch.where(turned[:, None], planes[:, :, _indices(wiring.places[1])], inputs)

        stream = self._look_up(inputs) + inputs.transpose(1, 2) @ w("planes")
        for block in range(self.family.blocks):
            hidden = self._mix(stream, block)
            hidden = torch.cat([hidden, hidden[:, :1] * 0], dim=1)
            for tap, neighbours in enumerate(wiring.neighbours.T):
                stream = stream + hidden[:, _indices(neighbours)] * w("taps")[block, tap]
        hidden = self._mix(stream, self.family.blocks)

        focus = inputs[:, wiring.focus_plane]
        focus = torch.ones_like(focus) if wiring.focus_plane == NO_PLANE else focus
        focused = (focus[:, None] @ hidden)[:, 0] / focus.sum(dim=1, keepdim=True).clamp(min=1)
        pools = {MEAN: hidden.mean(dim=1), PEAK: hidden.amax(dim=1), FOCUS: focused}
        pooled = sum(pools[n] @ w("summary")[n] for n in pools)
        summary = leaky_relu(w("biases")[-1] + pooled, LEAK)

        features = torch.cat([hidden * focus[:, :, None], summary[:, None]], dim=1)
        spots = wiring.spot_cells * (wiring.spot_layers.max() + 1) + wiring.spot_layers
        scores = (features @ w("policy").T).flatten(1)[:, _indices(spots)]
        scores = torch.cat([scores, scores[:, :1] * 0], dim=1)
        logits = scores[:, _indices(self._spots[0])].sum(dim=2)
        if wiring.reflecting_plane != NO_PLANE:
            logits = torch.where(turned, scores[:, _indices(self._spots[1])].sum(dim=2), logits)
        return logits, summary @ w("value").T

    def _look_up(self, inputs: Tensor) -> Tensor:
        wiring, w = self._wiring, self.get_parameter
        first, second = (inputs[:, plane] > 0.5 for plane in wiring.symbol_planes.tolist())
        symbols = first.long() + 2 * second.long()
        symbols = torch.cat([symbols, torch.full_like(symbols[:, :1], OUTSIDE)], dim=1)
        # For each square of the framed grid, its cell, or the one that is off the board.
        cells = np.full(wiring.squares.max() + wiring.patterns.max() + 1, len(wiring.squares))
        cells[wiring.frame + wiring.squares] = range(len(wiring.squares))
        met = symbols[:, _indices(cells[wiring.squares[:, None, None] + wiring.patterns])]
        digits = _indices(SYMBOLS ** np.arange(PATTERN_CELLS)[::-1])
        rows = (met * digits).sum(dim=3) + _indices(PATTERN_ROWS * np.arange(len(wiring.patterns)))
        return w("patterns")[rows].sum(dim=2) + w("zones")[_indices(wiring.zones)]

    def _mix(self, stream: Tensor, layer: int) -> Tensor:
        w = self.get_parameter
        shared = w("biases")[layer] + stream.mean(dim=1, keepdim=True) @ w("broadcast")[layer]
        return leaky_relu(stream @ w("mixing")[layer] + shared, LEAK)


def _indices(table: np.ndarray) -> Tensor:
    return torch.from_numpy(table.astype(np.int64))
