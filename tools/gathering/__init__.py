"""The parts of gather_data.py."""
