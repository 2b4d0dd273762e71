"""The metrics, once, for mmseg's loop and for folders of masks."""

from .metric import TextSegMetric

__all__ = ["TextSegMetric"]
