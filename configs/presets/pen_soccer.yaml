# Its planes already look across the pitch, and a game is 150 kicks for one result.
residual:
  blocks: 4
  width: 16
