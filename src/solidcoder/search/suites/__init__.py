"""From a harness to a few tests with their outputs. It asks no model, and runs no program."""
