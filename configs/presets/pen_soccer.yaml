# Its planes already look across the pitch, and a game is 150 kicks for one result.
# A longer run scales this residual network up, as it does any other.
model:
  blocks: 4
  width: 16
