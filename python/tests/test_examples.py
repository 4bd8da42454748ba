"""Every function has an example in its docstring, and that example holds."""

import doctest
import inspect

import pytest
import wgpix


@pytest.mark.parametrize(
    "name", [name for name in [*wgpix.__all__, "round"] if inspect.isfunction(getattr(wgpix, name))]
)
def test_the_example_holds(name):
    (example,) = doctest.DocTestFinder().find(getattr(wgpix, name), globs={})
    failed, attempted = doctest.DocTestRunner().run(example)
    assert attempted > 0 and failed == 0
