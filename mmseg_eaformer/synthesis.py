"""The scene generator, for those who import the plugin."""

from eaformer.synthesis import Scene, SceneGenerator, sample_seed, write_dataset, write_sample

__all__ = ["Scene", "SceneGenerator", "sample_seed", "write_dataset", "write_sample"]
