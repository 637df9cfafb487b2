"""What the figures do not say by themselves: above all, why a row misses its bar."""

REMARKS = {
    "pen_soccer": "a game is some 160 kicks, so the run has few results to learn values from.",
    "traffic_lights": "it is at the edge of both bars, and another run may miss either.",
}
