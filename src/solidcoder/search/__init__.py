"""What `verify` and `adaptive` share: get a usable harness, search with it, settle disputes."""
