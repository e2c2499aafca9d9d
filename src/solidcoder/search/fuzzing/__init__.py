"""Audit a harness, and search with it for an input that breaks a program. No model is asked.

This file imports nothing, so that workers, which load the jobs in this package, start quickly.
"""
