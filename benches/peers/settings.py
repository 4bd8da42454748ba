"""Lets OpenCV find NVIDIA's OpenCL, which a container seldom registers."""

import contextlib
import os
import tempfile
from collections.abc import Iterator
from pathlib import Path

import cv2


@contextlib.contextmanager
def registered() -> Iterator[None]:
    with tempfile.TemporaryDirectory() as vendors:
        Path(vendors, "nvidia.icd").write_text("libnvidia-opencl.so.1\n")
        os.environ.setdefault("OCL_ICD_VENDORS", vendors)
        if not cv2.ocl.useOpenCL():
            raise RuntimeError("OpenCV found no OpenCL device")
        yield
