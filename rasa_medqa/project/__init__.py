"""A bot project on disk: its files, its state, and the parts that are built from them."""
