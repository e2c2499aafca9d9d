"""Default values for flags, from a project's pyproject.toml and the user's own file."""
