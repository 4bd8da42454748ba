"""Sends what `wgpix.cv` lacks to the installed OpenCV, with device arrays downloaded for it and images brought back."""

from __future__ import annotations

import functools
import importlib
import inspect
import os
import re
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np

from ._array import Array, asarray
from ._types import SHORT_NAMES

#: How wgpix's own functions refuse a flag, a type or a size.
_REFUSALS = (NotImplementedError, TypeError, ValueError)
#: OpenCV's names for results that are images of any size. Others are images if they have the sides of an argument.
_IMAGE_NAMES = {"dst", "image", "img", "outImage", "outImg", "pano", "patch", "result"}

_warned: set[str] = set()


def _theirs(path: str) -> Any:
    """What has a dotted name in OpenCV. It is None if nothing has, or if OpenCV is missing or ruled out."""
    if os.environ.get("WGPIX_CV_STRICT", "0") not in ("", "0"):
        return None
    try:
        return functools.reduce(getattr, path.split("."), importlib.import_module("cv2"))
    except (ImportError, AttributeError):
        return None


def missing(module: str, path: str) -> Any:
    """A module's `__getattr__`."""
    name = path.rpartition(".")[2]
    found = _theirs(path) if name == "__version__" or not name.startswith("_") else None
    if found is None:
        raise AttributeError(f"module {module!r} has no attribute {name!r}")
    return _for_caller(found, path)


def forward_refusals(names: dict[str, Any], prefix: str = "") -> None:
    """Has each of a module's functions give OpenCV the calls that it refuses. If both refuse, ours raises."""

    def forwarding(name: str, ours: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(ours)
        def function(*args: Any, **keywords: Any) -> Any:
            try:
                return ours(*args, **keywords)
            except _REFUSALS as refusal:
                theirs = _theirs(prefix + name)
                if theirs is None:
                    raise
                try:
                    return _call(theirs, prefix + name, args, keywords, f"wgpix refused it: {refusal}")
                except (_theirs("error"), TypeError) as error:
                    raise refusal from error

        # Pickle looks it up there.
        function.__module__ = names["__name__"]
        return function

    for name, own in list(names.items()):
        # The others are helpers from the modules that all share.
        if inspect.isfunction(own) and not name.startswith("_") and _is_opencvs(own, names["__name__"]):
            names[name] = forwarding(name, own)


def _is_opencvs(function: Callable[..., Any], module: str) -> bool:
    is_exported = function.__name__ in getattr(inspect.getmodule(function), "__all__", ())
    return function.__module__ == module or (is_exported and function.__module__.startswith(f"{__package__}."))


class _Forwarded:
    """A module, class, function or object of OpenCV's, whose calls take device arrays."""

    def __init__(self, target: Any, path: str) -> None:
        self.__dict__.update(_target=target, _path=path, __doc__=target.__doc__)

    def __getattr__(self, name: str) -> Any:
        return _for_caller(getattr(self._target, name), f"{self._path}.{name}")

    def __setattr__(self, name: str, value: Any) -> None:
        setattr(self._target, name, _Visit().on_host(value))

    def __call__(self, *args: Any, **keywords: Any) -> Any:
        return _call(self._target, self._path, args, keywords, "wgpix lacks it")

    def __instancecheck__(self, x: object) -> bool:
        return isinstance(x._target if isinstance(x, _Forwarded) else x, self._target)

    def __mro_entries__(self, bases: object) -> tuple[Any, ...]:
        return (self._target,)

    def __reduce__(self) -> tuple[Any, ...]:
        is_object = not (callable(self._target) or inspect.ismodule(self._target))
        return (_Forwarded, (self._target, self._path)) if is_object else (missing, ("wgpix.cv", self._path))

    def __dir__(self) -> list[str]:
        return dir(self._target)

    def __repr__(self) -> str:
        return repr(self._target)


def _for_caller(x: Any, path: str) -> Any:
    """Something of OpenCV's, which is wrapped if it could be given a device array later."""
    if isinstance(x, type) and issubclass(x, BaseException | np.ndarray):
        return x
    if callable(x) or inspect.ismodule(x):
        return _Forwarded(x, path)
    is_object = type(x).__module__.partition(".")[0] == "cv2" and not isinstance(x, np.ndarray)
    return _Forwarded(x, type(x).__name__) if is_object else x


class _Visit:
    """The device arrays of one call, while they are on the host."""

    def __init__(self) -> None:
        self.copies: list[tuple[Array, Any]] = []
        self.uploaded_bytes = 0

    def on_host(self, x: Any) -> Any:
        if isinstance(x, _Forwarded):
            return x._target
        if type(x) in (list, tuple):
            return type(x)(map(self.on_host, x))
        if not isinstance(x, Array):
            return x
        if not any(x is array for array, _ in self.copies):
            self.copies.append((x, x.numpy() if x.ndim else x.item()))
        return next(host for array, host in self.copies if x is array)

    def on_device(self, result: Any, name: str) -> Any:
        """One result. OpenCV returns every argument that it writes to, and those are written back."""
        if type(result) in (list, tuple):
            return type(result)(self.on_device(own, name) for own in result)
        if not isinstance(result, np.ndarray):
            return result
        written = next((array for array, host in self.copies if result is host), None)
        images = [array for array, _ in self.copies if array.ndim >= 2]
        has_sides = any(result.shape[:2] == image.shape[:2] for image in images)
        is_image = images and result.ndim >= 2 and result.dtype in SHORT_NAMES and (has_sides or name in _IMAGE_NAMES)
        if written is None and not is_image:
            return result
        self.uploaded_bytes += result.nbytes
        if written is None:
            return asarray(result, engine=images[0].engine)
        written[...] = result
        return written


def _result_names(function: Any) -> list[str]:
    """OpenCV's docstrings start as `resize(src, dsize) -> dst`."""
    found = re.search(r"-> (.*)", function.__doc__ or "")
    return found[1].split(", ") if found else []


def _call(function: Any, path: str, args: tuple[Any, ...], keywords: dict[str, Any], reason: str) -> Any:
    visit = _Visit()
    result = function(*visit.on_host(args), **{name: visit.on_host(x) for name, x in keywords.items()})
    if not visit.copies:
        return _for_caller(result, path)
    names = _result_names(function) or [""]
    if isinstance(result, tuple) and len(result) == len(names) > 1:
        result = tuple(map(visit.on_device, result, names))
    else:
        result = visit.on_device(result, names[0])
    downloaded = sum(array.nbytes for array, _ in visit.copies)
    visit.copies[0][0].engine._count(
        opencv_calls=1, opencv_downloaded_bytes=downloaded, opencv_uploaded_bytes=visit.uploaded_bytes
    )
    if path not in _warned:
        _warned.add(path)
        warnings.warn(f"cv.{path} ran in OpenCV, on arrays that were downloaded for it; {reason}", RuntimeWarning, 3)
    return _for_caller(result, path)
