"""Games whose rules come from another library."""
