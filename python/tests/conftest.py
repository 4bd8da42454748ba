import os

import cv2
import pytest
import wgpix
from hypothesis import HealthCheck, settings

# Otherwise OpenCV would stand in for what these tests hold against it.
os.environ["WGPIX_CV_STRICT"] = "1"

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def gpu():
    """Fails without an adapter."""
    assert cv2.__version__ == "5.1.0"
    cv2.ipp.setUseIPP(False)
    return wgpix.set_engine("gpu")


@pytest.fixture(scope="session")
def reference():
    return wgpix.Engine("reference")


@pytest.fixture
def on_reference(gpu, reference):
    """Sends a test's NumPy arrays to the reference, which the Rust suite holds every engine against."""
    wgpix.set_engine(reference)
    yield
    wgpix.set_engine(gpu)
