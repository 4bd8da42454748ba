"""Times a call."""

import time
from collections.abc import Callable

SAMPLES = 5
# A sample lasts at least this long, and longer where it would otherwise have few calls.
SAMPLE_SECONDS = 0.01
# The card slows its clock while the host checks a result.
WARM_UP_SECONDS = 0.06


def measure(call: Callable[[], object], wait: Callable[[], object], calls: int | None = None) -> dict[str, float]:
    """The median seconds of a call through its completion, and the samples' spread."""

    def seconds_each(count: int) -> float:
        wait()
        start = time.perf_counter()
        for _ in range(count):
            call()
        wait()
        return (time.perf_counter() - start) / count

    if calls is None:
        calls = 1
        while seconds_each(calls) * calls < SAMPLE_SECONDS:
            calls *= 3
        calls = max(calls, min(3 * calls, 100)) if calls > 3 else calls
        warm = time.perf_counter() + WARM_UP_SECONDS
        while time.perf_counter() < warm:
            seconds_each(calls)
    times = sorted(seconds_each(calls) for _ in range(SAMPLES))
    return {"seconds": times[SAMPLES // 2], "spread": (times[-1] - times[0]) / times[SAMPLES // 2]}
