"""What the figures do not say by themselves: above all, why a row misses its bar."""

REMARKS = {
    "pen_soccer": "it is at the edge of its bar. A game is some 150 kicks, so a run has few "
    "results to learn values from.",
    "traffic_lights": "it is at the edge of both bars, and another run may miss either.",
}
