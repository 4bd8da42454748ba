"""Hunts for slow kinds of work, by timing seeded chains over types, channels and odd shapes.

    python benches/cliffs.py [CHAINS [SEED]]

It prints every chain, slowest first, as a share of wgpix's own copy. Only the bytes of the
operands and of the result count. It checks no result: the tests draw chains for that.
"""

import random
import sys
import time
from collections.abc import Callable

import numpy as np
import wgpix as w

OPERAND_BYTES = 128 << 20
# The card slows its clock while a chain compiles, and needs steady work to recover.
SAMPLE_SECONDS = 0.02
TYPES = ["u8", "u8", "u8", "i8", "u16", "i16", "i32", "f16", "f32", "f32", "f64"]
CHANNELS = [1, 1, 2, 3, 3, 4, 5]

Step = Callable[[w.Array, w.Array], w.Array]

# Each takes the chain's value and a second image. Those with "b" in their names read that.
ARITHMETIC: dict[str, Step] = {
    "+ b": lambda a, b: a + b,
    "* b": lambda a, b: a * b,
    "/ b": lambda a, b: a / b,
    "blend with b": lambda a, b: w.add_weighted(a, 0.7, b, 0.3, 5),
    "absdiff of b": w.absdiff,
    "maximum of b": w.maximum,
    "+ mirrored b": lambda a, b: a + b[:, ::-1],
    "* one channel of b": lambda a, b: a * b[..., :1],
    "+ 0.5": lambda a, _: a + 0.5,
    "* gains": lambda a, _: a * [0.9 + 0.1 * channel for channel in range(a.shape[2])],
    "/ 3": lambda a, _: a / 3,
    "clamp": lambda a, _: w.clamp(a, 0.25, 100),
    "threshold": lambda a, _: w.threshold(a, 0.5, 100),
    "shift": lambda a, _: w.shift(a, 1, 3),
    "roll": lambda a, _: w.roll(a, shift=5, axis=0),
    "reverse channels": lambda a, _: a[..., ::-1],
}
ENDINGS: dict[str, Step] = {
    "store": lambda a, _: w.copy(a),
    "to u8": lambda a, _: w.convert(a, "u8"),
    "to f32": lambda a, _: w.convert(a, "f32"),
    "> 0.5": lambda a, _: a > 0.5,
    "pad": lambda a, _: w.pad(a, [(3, 3), (3, 3), (0, 0)]),
    "transpose": lambda a, _: w.permute(a, [1, 0, 2]).copy(),
    "to CHW": lambda a, _: w.permute(a, [2, 0, 1]).copy(),
    "sum": lambda a, _: w.sum(a),
    "max": lambda a, _: w.max(a),
    "channel means": lambda a, _: w.mean(a, [0, 1]),
    "row maxima": lambda a, _: w.max(a, 1),
    "column sums": lambda a, _: w.sum(a, 0),
    "pixel sums": lambda a, _: w.sum(a, 2),
}


def seconds_each(engine: w.Engine, call: Callable[[], object]) -> float:
    def timed(calls: int) -> float:
        start = time.perf_counter()
        for _ in range(calls):
            call()
        engine.synchronize()
        return (time.perf_counter() - start) / calls

    timed(1)
    calls = max(2, int(SAMPLE_SECONDS / timed(2)))
    return min(timed(calls) for _ in range(4))


def main(chains: int = 200, seed: int = 0) -> None:
    engine, draw = w.Engine("gpu"), random.Random(seed)
    noise = w.asarray(np.random.default_rng(seed).integers(0, 256, OPERAND_BYTES + 4096, np.uint8), engine=engine)
    copy = 2 * noise.nbytes / seconds_each(engine, noise.copy)
    timings = []
    for _ in range(chains):
        dtype, channels = draw.choice(TYPES), draw.choice(CHANNELS)
        names = [*draw.sample(list(ARITHMETIC), draw.randint(0, 2)), draw.choice(list(ENDINGS))]
        width = draw.randrange(1001, 8001, 2)
        height = (OPERAND_BYTES // (width * channels * int(dtype[1:]) // 8) - 1) | 1
        a, b = (
            w.convert(noise[start:][: height * width * channels], dtype, 1 / 255 if dtype[0] == "f" else 1).reshape(
                height, width, channels
            )
            for start in (0, 4096)
        )

        @w.fuse
        def chain(a: w.Array, b: w.Array, names: list[str] = names) -> w.Array:
            for name in names:
                a = (ARITHMETIC | ENDINGS)[name](a, b)
            return a

        moved = a.nbytes * (1 + any(name.endswith(" b") for name in names)) + chain(a, b).nbytes
        share = moved / seconds_each(engine, lambda a=a, b=b, chain=chain: chain(a, b)) / copy
        timings.append((share, f"{dtype} {list(a.shape)}: {', '.join(names)}"))
    print(f"{engine.adapter} ({engine.backend}) copies {copy / 1e9:.0f} GB/s.")
    for share, chain_name in sorted(timings):
        print(f"{share:.2f} {chain_name}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
