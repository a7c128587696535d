"""Reranking recalled entries, and deciding whether to answer."""
