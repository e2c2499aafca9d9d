"""Run a program on tests, and reach each verdict outside the program's process.

This file imports nothing, so that workers, which load the jobs in this package, start quickly.
"""
