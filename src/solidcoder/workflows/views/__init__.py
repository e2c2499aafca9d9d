"""Views of a run: the terminal, JSON and the transcript."""
