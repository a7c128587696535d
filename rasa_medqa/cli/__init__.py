"""The medqa command."""
