"""Frozen types, events, errors, and questions about source text."""
