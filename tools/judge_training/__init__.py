"""The steps of tools/train_judge.py."""
