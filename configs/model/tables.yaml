# Look-ups of small patterns of cells, then a few cheap layers.
family: tables
