"""The parts of draw_twice.py."""
