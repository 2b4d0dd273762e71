"""Folders of files: the names of results, what may be replaced, and writing."""
