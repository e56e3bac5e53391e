# Dagster's settings under `dg dev` in this folder. `factfold ui` writes the same ones for itself.
telemetry:
  enabled: false
nux:
  enabled: false
# A store has one writer, so runs wait in the queue.
concurrency:
  runs:
    max_concurrent_runs: 1
