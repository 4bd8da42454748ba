"""What the package was released with keeps working: its names, signatures and pickles."""

import inspect
import operator
import pickle
from pathlib import Path

import numpy as np
import pytest
import wgpix
from numpy.testing import assert_array_equal

RELEASED = Path(__file__).parents[2] / "tests/fixtures/released"


def described(function):
    return [(p.name, p.kind, p.default) for p in inspect.signature(function).parameters.values()]


@pytest.mark.parametrize("line", (RELEASED / "python.txt").read_text().splitlines())
def test_a_released_name_keeps_its_signature(line):
    """A line is a name, with its parameters if it can be called. New parameters are optional keywords."""
    name, is_callable, parameters = line.removesuffix(")").partition("(")
    found = operator.attrgetter(name)(wgpix)
    if is_callable:
        released, now = described(eval(f"lambda {parameters}: None")), described(found)
        assert [parameter for parameter in now if parameter in released] == released
        for _, kind, default in (parameter for parameter in now if parameter not in released):
            assert kind == inspect.Parameter.KEYWORD_ONLY and default is not inspect.Parameter.empty


def test_a_released_pickle_opens_whole():
    stored = pickle.loads((RELEASED / "arrays.pickle").read_bytes())
    assert len(stored["arrays"]) == 11
    for array, (dtype, shape, elements) in zip(stored["arrays"], stored["contents"], strict=True):
        assert isinstance(array, wgpix.Array)
        assert_array_equal(array.numpy(), np.array(elements, dtype).reshape(shape), strict=True)
    assert stored["extrema"] == wgpix.Extrema(0, 5, (0, 0), (1, 2))
    assert stored["functions"] == [wgpix.add, wgpix.sum, wgpix.cv.add]
