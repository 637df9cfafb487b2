"""Self-play: the actors that play games, and where those games begin."""
