"""Masks and polygons, as labelling tools save them."""
