# `null` means that the value follows from the game, the model, the budget or the machine.

env: {}                 # env=hex env.size=7; `pencilzero games` lists them
game_file: null         # a Python file with a game of your own
run_dir: null           # the same folder again resumes the run; by default a new one in runs/
init: null              # zoo, a run or a checkpoint: a new run begins with its weights
seed: 0
cores: null             # all that the process may use
device: auto            # cpu, cuda or mps; auto takes a GPU where there is one
grow: true              # begin on smaller boards, where the game's size is an option
deterministic: false    # one thread, and identical weights for the same seed and budget.steps

budget:                 # the first limit reached ends the run; with none, it takes 10 minutes
  minutes: null         # wall time since self-play began, over all starts, rating included
  games: null
  steps: null

model:                  # fixed at a run's first start
  family: auto          # tables or residual, or just model=tables; auto takes tables on a grid
  blocks: null
  width: null           # of a residual network
  _target_: null        # a torch module of your own, as package.module.Class
  args: {}              # its keyword arguments

search:
  algorithm: gumbel     # or puct
  simulations: null     # for each move: 16 with tables, and otherwise 32
  proofs: true          # prove wins, losses and draws in the tree
  cache: true           # remember the network's answers
  reuse: true           # keep the subtree of the move played
  leaves: 1             # leaves of one tree in a batch, kept apart by virtual loss
  c_puct: 1.5           # PUCT: the weight of the prior
  noise: 0.25           # PUCT: the share of Dirichlet noise at the root
  considered: 16        # Gumbel: the moves that enter sequential halving
  value_scale: 0.2      # Gumbel: the weight of the value

selfplay:
  backend: auto         # torch, onnx or int8; auto takes the fastest that is accurate
  games: null           # games at once, on each core that plays
  opening_moves: null   # a game begins with up to this many random moves
  restarts: 0.5         # the share of games that branch off an earlier one
  td_lambda: 0.9        # the value target: 0 is the search's value, 1 the result

learning:
  batch_size: null      # 64 with tables, and otherwise 256
  rate: null            # its peak: 0.02 with tables, and otherwise 0.015
  weight_decay: 0.02
  replays: 4.0          # how often a position is learned from, at most, on average
  buffer: null          # the most positions to keep

rating:
  share: 0.06           # of the run's time, at most 0.1; 0 turns rating off
  simulations: 32       # for each move of a rated network

cluster:                # self-play as Ray actors; needs the extra `cluster`
  address: null         # HOST:PORT of a Ray cluster's head, or local to start Ray on this machine
  workers: null         # at most this many; by default one for each CPU that Ray has
  staleness: 8          # drop the games of a worker whose weights are more versions behind
