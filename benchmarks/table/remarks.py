"""What the figures do not say by themselves: above all, why a row misses its bar."""

REMARKS: dict[str, str] = {
    "pen_soccer": "a game is some 160 kicks, so the run has only 3,600 results to learn values from.",
}
