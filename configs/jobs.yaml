# Where the shards of an audit run: local or ray.
runner: local

jobs:
  # Worker processes. 0: one a core for work without a model, and one a GPU for work with one.
  workers: 0
  # Where models run: auto (a GPU where torch finds one), cpu, cuda, cuda:N or mps.
  device: auto
  # Start afresh in a folder that holds another run. Only files that a job wrote are deleted.
  overwrite: false

ray:
  # A running cluster: auto, HOST:PORT or ray://HOST:PORT. null: $RAY_ADDRESS, else a new one here.
  address: null
