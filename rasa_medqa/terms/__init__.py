"""The lexicon, and linking mentions to its standard names."""
