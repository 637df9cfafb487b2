"""Charts, pages, tables and pictures, for a terminal or a browser."""
