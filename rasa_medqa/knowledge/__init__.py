"""Entries, their import, and the stores that hold them."""
