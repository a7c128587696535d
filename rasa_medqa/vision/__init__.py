"""Decoding photos, captioning them, and reading their print."""
