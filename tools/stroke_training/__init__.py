"""The steps of tools/train_strokes.py."""
