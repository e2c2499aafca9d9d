"""Run untrusted code and judge it: the sandbox, the judge, and the pools that they work in."""
