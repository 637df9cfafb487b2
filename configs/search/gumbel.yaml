# Sequential halving, which improves the policy even with few simulations.
algorithm: gumbel
