"""The fork server and what its children run. Standard library only."""
