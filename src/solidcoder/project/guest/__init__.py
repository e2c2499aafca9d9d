"""What runs confined, in the project's own Python (3.10 or later), beside the project's code.

All of it is imported before the sandbox closes, and it may use only the standard library.
"""
