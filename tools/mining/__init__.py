"""The steps of tools/mine.py."""
