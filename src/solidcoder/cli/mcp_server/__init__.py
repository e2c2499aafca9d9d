"""`run`, `test`, `verify`, `review` and `solve` for agents, over the Model Context Protocol."""
