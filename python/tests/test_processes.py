"""Threads, forks, exits, Dask and the README."""

import inspect
import os
import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
import wgpix

ROOT = Path(__file__).parents[2]


def run(*args, **variables):
    done = subprocess.run(
        [sys.executable, *args], capture_output=True, text=True, timeout=300, env=os.environ | variables
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_importing_opens_no_device():
    assert run("-c", "import wgpix; print(wgpix.Engine('cpu').backend)", WGPU_ADAPTER_NAME="no such card") == "cpu\n"


def test_the_interpreter_exits_with_work_in_flight():
    assert (
        run("-c", "import wgpix\na = wgpix.zeros((999, 999), 'u8')\nfor _ in range(300): a += 1\nprint('done')")
        == "done\n"
    )


def test_a_forked_child_gets_an_error_and_the_parent_goes_on():
    program = """
import os, sys, wgpix
a = wgpix.full(2, 1, "u8") + 1
if os.fork() == 0:
    try:
        a.numpy()
    except RuntimeError as error:
        print(error)
    sys.exit()
print(os.wait()[1], (a + 1).tolist())
"""
    child, parent = run("-c", program).splitlines()
    assert "forked" in child and parent == "0 [3, 3]"


def test_a_pool_passes_arrays_or_gives_its_caller_the_error(tmp_path):
    (tmp_path / "pool.py").write_text("""
import multiprocessing, operator, wgpix
if __name__ == "__main__":
    a = wgpix.full(2, 1, "u8")
    for method in ("fork", "spawn"):
        with multiprocessing.get_context(method).Pool(1) as pool:
            try:
                print(pool.apply(operator.add, (a, 1)).tolist())
            except RuntimeError as error:
                print(error)
""")
    forked, spawned = run(tmp_path / "pool.py").splitlines()
    assert "forked" in forked and spawned == "[2, 2]"


def test_threads_share_an_engine_and_fuse_apart():
    triple = wgpix.fuse(lambda x: x + x + x)
    with ThreadPoolExecutor(8) as pool:
        results = pool.map(lambda n: triple(np.full(9999, n, np.int32)).numpy().sum(), range(64))
    assert list(results) == [3 * 9999 * n for n in range(64)]


def test_dask_corrects_each_chunk_in_one_kernel_and_blurs_it_in_two():
    assert "2 workers ran 24 kernels" in run(ROOT / "python/examples/dask_flat_field.py")


@pytest.mark.parametrize("page", ["../README", "python", "filters", "objects", "tutorial"])
def test_the_python_in_the_docs_runs(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(ROOT / "examples/data/coffee.jpg", tmp_path)
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / f"docs/{page}.md").read_text(), re.DOTALL)
    assert blocks
    exec("".join(blocks), {})


def test_the_docs_list_opencvs_functions():
    listed = set(re.findall(r"`((?:dnn\.)?\w+)`", (ROOT / "docs/opencv.md").read_text()))
    own = {
        prefix + name
        for prefix, module in [("", wgpix.cv), ("dnn.", wgpix.cv.dnn)]
        for name, function in vars(module).items()
        if inspect.isfunction(function) and function.__module__ == module.__name__ and not name.startswith("_")
    }
    assert listed == own


def test_an_adapter_is_chosen_by_its_index(gpu, monkeypatch):
    listed = [adapter for adapter in wgpix.adapters() if adapter.backend == gpu.backend]
    engine = wgpix.Engine(gpu.backend, index=listed[-1].index)
    assert (engine.adapter, engine.index) == (listed[-1].name, listed[-1].index)
    with pytest.raises(ValueError, match="negative"):
        wgpix.Engine(index=-1)
    for variable, error, words in [("99", RuntimeError, "index 99"), ("x", ValueError, "WGPIX_ADAPTER_INDEX")]:
        monkeypatch.setenv("WGPIX_ADAPTER_INDEX", variable)
        with pytest.raises(error, match=words):
            wgpix.Engine()
    assert wgpix.Engine(index=0).index == 0


def test_an_engine_without_cuda_says_so():
    software = [wgpix.Engine(own.backend, index=own.index) for own in wgpix.adapters() if own.software]
    for engine in [wgpix.Engine("cpu"), *software]:
        with pytest.raises(RuntimeError, match="cannot share memory with CUDA"):
            wgpix.zeros(3, "u8", engine=engine).cuda()
