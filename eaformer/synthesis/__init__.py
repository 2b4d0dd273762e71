"""Generated pictures of text, with exact masks and word polygons."""

from .generator import Scene, SceneGenerator, sample_seed
from .writing import write_dataset, write_sample

__all__ = ["Scene", "SceneGenerator", "sample_seed", "write_dataset", "write_sample"]
