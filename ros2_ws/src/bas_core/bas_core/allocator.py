"""A setting of the C library's allocator, for programs that make and drop large arrays all the time."""

import ctypes

_TRIM_THRESHOLD, _MMAP_THRESHOLD = -1, -3


def keep_freed_memory() -> None:
    """Otherwise glibc hands each array's memory back to the kernel, and page faults cost a tenth of the time."""
    libc = ctypes.CDLL(None)
    libc.mallopt(_MMAP_THRESHOLD, 2**25)
    libc.mallopt(_TRIM_THRESHOLD, 2**28)
