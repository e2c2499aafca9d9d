"""A function in a user's project, named as `path/to/module.py::function`."""
