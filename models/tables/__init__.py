"""Table networks: look-ups of small patterns of cells, then a few cheap rounds of mixing.

`module` defines the network in PyTorch. `forward` and `backward` are its compiled twin, which
searches and learns without torch, and is tested against it.
"""
