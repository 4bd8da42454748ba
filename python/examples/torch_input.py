"""Takes video frames through `letterbox` into a PyTorch model, with no trip to the host and no copy between the two.

It needs PyTorch, and an NVIDIA GPU on Linux.
"""

import numpy as np
import torch
import wgpix

FRAMES, HEIGHT, WIDTH = 8, 1080, 1920
SIDE = 640


def model_input(nv12: wgpix.Array) -> wgpix.Array:
    """`[N, 3, SIDE, SIDE]` of float16, from 0 to 1."""
    boxed = wgpix.letterbox(wgpix.convert_color(nv12, "nv12", "rgb"), SIDE, value=114)
    return wgpix.convert(boxed, "f16", alpha=1 / 255).transpose(0, 3, 1, 2)


@wgpix.fuse
def as_tensor(nv12: wgpix.Array) -> torch.Tensor:
    """One kernel, which writes straight to the tensor's memory."""
    return torch.from_dlpack(model_input(nv12).cuda())


def main() -> None:
    layers = [torch.nn.Conv2d(3, 16, 7, stride=4), torch.nn.ReLU(), torch.nn.Conv2d(16, 1, 3, stride=2)]
    model, rng = torch.nn.Sequential(*layers).half().cuda(), np.random.default_rng(0)
    for number in range(3):
        frames = wgpix.asarray(rng.integers(0, 256, (FRAMES, HEIGHT * 3 // 2, WIDTH), np.uint8))
        batch = as_tensor(frames)
        with torch.inference_mode():
            scores = wgpix.from_dlpack(model(batch))
        np.testing.assert_array_equal(batch.cpu(), model_input(frames))
        best = scores.reshape(FRAMES, -1).max(axis=1)
        print(
            f"Batch {number}: {tuple(batch.shape)} on {batch.device}; the best scores have a mean of {best.mean():.3f}."
        )


if __name__ == "__main__":
    main()
