"""Measures models on test files."""
