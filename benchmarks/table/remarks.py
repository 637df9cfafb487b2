"""What the figures do not say by themselves: above all, why a row misses its bar."""

REMARKS: dict[str, str] = {}
