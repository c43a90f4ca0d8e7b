"""Checks of README.md and docs/. docs/maintainers/manual.md describes them."""
