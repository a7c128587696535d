"""Serving the bot and its web chat."""
