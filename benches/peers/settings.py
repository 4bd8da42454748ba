"""Sets a process up so that each peer shows its best."""

import contextlib
import ctypes
import os
import tempfile
from collections.abc import Iterator
from pathlib import Path

import cv2
import torch._inductor.config

# Parameters of glibc's `mallopt`.
M_TRIM_THRESHOLD, M_MMAP_MAX = -1, -4


@contextlib.contextmanager
def for_peers() -> Iterator[None]:
    # PyTorch's compiling processes would start in the background, and slow whatever is being timed.
    torch._inductor.config.compile_threads = 1
    # Freed memory is kept. Faulting a new image's pages in can take a virtual machine longer than any work on them.
    libc = ctypes.CDLL(None)
    libc.mallopt(M_MMAP_MAX, 0)
    libc.mallopt(M_TRIM_THRESHOLD, -1)
    # A container seldom registers NVIDIA's OpenCL.
    with tempfile.TemporaryDirectory() as vendors:
        Path(vendors, "nvidia.icd").write_text("libnvidia-opencl.so.1\n")
        os.environ.setdefault("OCL_ICD_VENDORS", vendors)
        if not cv2.ocl.useOpenCL():
            raise RuntimeError("OpenCV found no OpenCL device")
        yield
