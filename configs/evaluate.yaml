# Who plays, as in 'agents=[runs/hex7@200,minimax:2,random]'. An agent is random, minimax:4,
# minimax:50ms, rollout:1000, perfect, gtp:COMMAND, py:module.Class, or a network: zoo, untrained,
# or a run, checkpoint or ONNX file, with @600 simulations, @50ms, or @0 for the network alone.
# NAME=AGENT gives one a short name. gtp(SET-UP; SET-UP)@1s:COMMAND sets up an engine and its time.
# With no agents, the games that are already in `out` are rated again.
agents: []

env: {}          # the game, as in env=hex env.size=7; not needed when an agent's files name it
game_file: null  # a Python file with a game of your own

format: round_robin  # or gauntlet (the first agent against the others), or sprt (see below)
games: null          # for each pairing: 100, or with format=sprt at most 20,000
checkpoints: false   # enter every checkpoint of each run, and draw its learning curve
anchor: null         # the agent that has 0 Elo: random or the lowest scorer, unless it is swept

seed: 0
opening_moves: null  # random moves before the agents take over: enough for 1,000 openings
openings: null       # a file with the moves of one opening on each line, in place of random ones
difficulty: 1.0      # of a puzzle's fresh instances, from 0 to 1; null plays the game's own

# format=sprt plays until it knows whether the first of two agents is the stronger.
sprt:
  elo0: 0.0    # a lead that counts as none
  elo1: 30.0   # a lead that should not be missed
  alpha: 0.05  # the chance of finding a lead that is not there
  beta: 0.05   # the chance of missing one of elo1

out: null      # the folder for the log and the results: one in results/
workers: null  # threads that play: one for each core
