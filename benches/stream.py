"""Times the command on a pipe of Y4M frames, and shows its memory as a stream grows.

    python benches/stream.py COMMAND

It needs only Linux and a built command.
"""

import os
import subprocess
import sys
import threading
import time

INIT = "background = convert(a[: a.shape[0] * 2 // 3], 'f32')"
PROGRAM = """
blurred = gaussian_blur(a[: background.shape[0]], 5)
accumulate_weighted(blurred, background, 0.02, out=background)
absdiff(blurred, convert(background, 'u8')) > 25
"""
STREAMS = [(1080, 1920, 2_000), (120, 160, 1_000), (120, 160, 100_000)]


def run(command: str, height: int, width: int, frames: int) -> tuple[float, int]:
    """The frames a second from the first result on, and the most MiB that it held."""
    arguments = [command, "eval", "--init", INIT, PROGRAM, "a=-", "-o", "-"]
    child = subprocess.Popen(arguments, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0)
    assert child.stdin and child.stdout
    frame = b"FRAME\n" + os.urandom(height * width * 3 // 2)

    def feed() -> None:
        assert child.stdin
        with child.stdin as pipe:
            pipe.writelines([f"YUV4MPEG2 W{width} H{height} F25:1\n".encode(), *[frame] * frames])

    threading.Thread(target=feed).start()
    room = bytearray(1 << 20)
    received, start = child.stdout.readinto(room), time.perf_counter()
    while more := child.stdout.readinto(room):
        received, end = received + more, time.perf_counter()
    _, status, usage = os.wait4(child.pid, 0)
    assert status == 0 and received > frames * height * width
    return frames / (end - start), usage.ru_maxrss >> 10


if __name__ == "__main__":
    print("| Stream | Frames a second | Most memory, MiB |\n|---|---|---|")
    for height, width, frames in STREAMS:
        rate, memory = run(sys.argv[1], height, width, frames)
        print(f"| {frames:,} frames of {width} × {height} | {rate:,.0f} | {memory} |", flush=True)
