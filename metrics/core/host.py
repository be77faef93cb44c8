"""How much memory this server has, and giving back what it has freed."""

import ctypes
import gc
import math
import os
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path

_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")
# As in glibc's malloc.h.
_M_TRIM_THRESHOLD = -1
_M_MMAP_THRESHOLD = -3


@cache
def memory_bytes() -> float:
    """The machine's memory, or its container's if that is less. Infinite where the system does not say."""
    sizes = [math.inf]
    with suppress(AttributeError, ValueError, OSError):
        sizes.append(os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES"))
    for path in _CONTAINER_LIMITS:
        with suppress(ValueError, OSError):
            sizes.append(int(Path(path).read_text()))
    return min(sizes)


def release_memory() -> None:
    """Returns freed memory to the system.

    The C library keeps freed memory for each thread, and Streamlit starts a thread for every run.
    """
    import pyarrow as pa

    gc.collect()
    pa.default_memory_pool().release_unused()
    if sys.platform == "linux":
        with suppress(AttributeError):  # only glibc has it
            ctypes.CDLL(None).malloc_trim(0)


@cache
def keep_heaps_small() -> None:
    """Have the C library give back the free end of each thread's heap, which ``release_memory`` cannot reach."""
    if sys.platform != "linux":
        return
    with suppress(AttributeError):  # only glibc has it
        set_option = ctypes.CDLL(None).mallopt
        set_option(_M_TRIM_THRESHOLD, 4 << 20)
        # That stops this one from growing by itself. Left low, it would send every large array to the kernel.
        set_option(_M_MMAP_THRESHOLD, 32 << 20)
