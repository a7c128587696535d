"""The programs that made the shipped weights. They are not installed with the package."""
