"""Normalisation, tokens and what the code knows about a language."""
