"""Draw what is left of a Hackenbush picture."""

from collections.abc import Sequence

from pencilzero.envs import kit
from pencilzero.envs.graphs._hackenbush.file import Edge


def draw_edges(
    edges: Sequence[Edge], lines: list[list[kit.Point]], left: Sequence[int]
) -> kit.Picture:
    """Erased edges leave a trace, so the picture keeps its size and can still be made out."""
    xs = [x for line in lines for x, _ in line]
    picture = kit.Picture([kit.Stroke(line, ink="faint", weight=0.3) for line in lines])
    picture.add(kit.Stroke([(min(xs) - 0.6, 0), (max(xs) + 0.6, 0)], weight=2))
    for step in range(int(2.5 * (max(xs) - min(xs) + 1))):
        x = min(xs) - 0.3 + step / 2.5
        picture.add(kit.Stroke([(x, 0.06), (x - 0.2, 0.3)], ink="faint"))
    for n in left:
        picture.add(kit.Stroke(lines[n], ink=edges[n].colour, weight=2.4, target=str(n + 1)))
    for node in dict.fromkeys(end for n in left for end in (lines[n][0], lines[n][-1])):
        picture.add(kit.Disc(node, 0.08, fill="black"))
    for n in left:
        picture.add(kit.Disc(_middle(lines[n]), 0.19, ink=None, fill="paper", target=str(n + 1)))
        picture.add(kit.Label(_middle(lines[n]), str(n + 1), 0.26 if n < 99 else 0.2))
    return picture


def _middle(line: list[kit.Point]) -> kit.Point:
    (x0, y0), (x1, y1) = line[(len(line) - 1) // 2], line[len(line) // 2]
    return (x0 + x1) / 2, (y0 + y1) / 2
