"""Pictures in, masks out: the predictor, its scales and tiles, and its backends."""
