"""Imports files, folders and zips into a project's knowledge base, and accounts for every row."""
