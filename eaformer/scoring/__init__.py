"""The metrics, and the comparison of folders of masks."""
