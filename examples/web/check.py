"""Builds the page, and checks it against the CPU reference in headless Chromium.

    python examples/web/check.py [SCREENSHOT.png]

It needs Rust's wasm32 target, wasm-bindgen at the version in Cargo.lock, Playwright, and
Chromium on PATH or in CHROMIUM.
"""

import functools
import os
import shutil
import subprocess
import sys
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from playwright.sync_api import sync_playwright

HERE = Path(__file__).resolve().parent
TARGET = "wasm32-unknown-unknown"


def main() -> int:
    subprocess.run(["cargo", "build", "--target", TARGET], cwd=HERE, check=True)
    module = Path(os.environ.get("CARGO_TARGET_DIR", HERE.parents[1] / "target")) / TARGET / "debug/wgpix_web.wasm"
    subprocess.run(["wasm-bindgen", "--target", "web", "--out-dir", HERE / "pkg", module], check=True)

    handler = functools.partial(SimpleHTTPRequestHandler, directory=str(HERE.parent))
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server, sync_playwright() as playwright:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        program = os.environ.get("CHROMIUM") or shutil.which("chromium")
        browser = playwright.chromium.launch(executable_path=program, args=["--enable-unsafe-webgpu"])
        page = browser.new_page(viewport={"width": 560, "height": 620})
        with page.expect_console_message(lambda message: message.text.startswith("RESULT"), timeout=300_000) as result:
            page.goto(f"http://127.0.0.1:{server.server_port}/web/?check")
        for path in sys.argv[1:]:
            page.screenshot(path=path)
        server.shutdown()
        print(result.value.text)
        return int(result.value.text != "RESULT ok on webgpu")


if __name__ == "__main__":
    sys.exit(main())
