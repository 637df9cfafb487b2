format_version: 3
env:
  name: nim
  misere: false
  heaps:
  - 3
  - 5
  - 7
  - 9
instances: null
init: null
seed: 0
cores: 1
device: auto
deterministic: true
grow: true
vary: {}
budget:
  minutes: null
  games: null
  steps: 4
  until: null
  least_gain: null
model:
  family: residual
  blocks: 2
  width: 4
  _target_: null
  args: {}
search:
  algorithm: gumbel
  simulations: 4
  proofs: true
  cache: true
  reuse: true
  leaves: 1
  c_puct: 1.5
  noise: 0.25
  considered: 16
  value_scale: 0.2
selfplay:
  backend: auto
  games: 2
  opening_moves: 6
  restarts: 0.5
  td_lambda: 0.9
learning:
  batch_size: 8
  rate: 1.0
  weight_decay: 0.02
  replays: 4.0
  buffer: 1000000
  optimiser:
    _target_: null
    args: {}
  loss:
    _target_: null
    args: {}
rating:
  share: 0.0
  simulations: 32
cluster:
  address: null
  workers: null
  staleness: 8
given:
- budget.steps
- deterministic
- learning.batch_size
- learning.rate
- rating.share
- search.simulations
- selfplay.games
