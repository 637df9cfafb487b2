"""Games as text: diagrams, other programs' dialects and words for players."""
