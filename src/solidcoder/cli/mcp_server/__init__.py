"""`run`, `test`, `verify` and `solve` for agents, over the Model Context Protocol."""
