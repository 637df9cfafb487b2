"""Col's maps: reading them from files, and drawing them."""
