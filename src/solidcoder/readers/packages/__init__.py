"""Kattis and ICPC problem packages, in the legacy format and in 2025-09."""

from solidcoder.readers.packages.package import read_package

__all__ = ["read_package"]
