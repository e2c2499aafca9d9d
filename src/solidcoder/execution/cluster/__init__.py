"""Run the sandbox's jobs on a Ray cluster. Only `--cluster` imports this package."""
