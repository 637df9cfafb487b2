"""Hackenbush's pictures: reading them from files, and drawing them."""
