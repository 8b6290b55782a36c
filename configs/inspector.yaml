defaults:
  - analyze
  - serve
  - jobs
  - inference
  - overlap
  - contamination
  - retrieval
  - formats
  - _self_

# Where notes are kept. null: $INSPECTOR_WORKSPACE, else the user's data directory.
workspace: null

cache:
  # Safe to delete. null: $INSPECTOR_CACHE, else the user's cache directory.
  dir: null
  # The least recently used entries go when the cache grows past this.
  max_gb: 20.0
