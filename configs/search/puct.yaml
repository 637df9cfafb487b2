# AlphaZero's own rule, with Dirichlet noise at the root.
algorithm: puct
