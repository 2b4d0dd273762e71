"""glibc's heap, which keeps what tensors have freed."""

import ctypes
import platform

_GLIBC = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None


def reuse_freed_memory() -> None:
    """For the whole process. It is quicker than mapping each tensor anew."""
    if _GLIBC is not None:
        trim_threshold, top_pad, mmap_threshold = -1, -2, -3
        for option, megabytes in ((trim_threshold, 128), (top_pad, 32), (mmap_threshold, 32)):
            _GLIBC.mallopt(option, megabytes << 20)


def release_freed_memory() -> None:
    """Torch's cached kernels settle between freed tensors, so with each new size the heap would grow."""
    if _GLIBC is not None:
        _GLIBC.malloc_trim(0)
