"""Games as text: diagrams, lists of moves, other programs' dialects and words for players."""
