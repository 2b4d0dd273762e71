"""A headless Chromium without a network, driven through its DevTools pipe."""

import json
import os
import select
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import IO, Any

from eaformer.errors import InputError

FLAGS = (
    "--headless",
    "--remote-debugging-pipe",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-extensions",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--no-proxy-server",
    "--disable-gpu",
    "--disable-lcd-text",  # coloured fringes have no single coverage
    "--hide-scrollbars",
)
# Chromium reads descriptor 3 and writes 4, which subprocess cannot arrange by itself.
WITH_PIPES = ("sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null', "sh")
PATIENCE = 120  # seconds


class Tab:
    def __init__(self, requests: IO[bytes], replies: IO[bytes]) -> None:
        self._requests, self._replies = requests, replies
        self._unread = b""
        self._last_id = 0
        self._events: set[str] = set()
        self._address: dict[str, str] = {}
        target = self.call("Target.createTarget", url="about:blank")
        self._address = self.call("Target.attachToTarget", **target, flatten=True)
        self.call("Page.enable")
        self.call("Network.enable")
        self.call("Network.setBlockedURLs", urls=["http://*", "https://*"])
        # A page's own scripts could change it between two drawings.
        self.call("Emulation.setScriptExecutionDisabled", value=True)

    def call(self, method: str, **parameters: Any) -> dict[str, Any]:
        """Run a command of the DevTools protocol."""
        self._last_id += 1
        request = {"id": self._last_id, "method": method, "params": parameters, **self._address}
        self._requests.write(json.dumps(request).encode() + b"\0")
        self._requests.flush()
        reply = self._wait_for(lambda message: message.get("id") == self._last_id)
        if "error" in reply:
            raise RuntimeError(f"Chromium's {method} failed: {reply['error']}")
        return reply["result"]

    def load(self, url: str) -> None:
        self._events.clear()
        if error := self.call("Page.navigate", url=url).get("errorText"):
            raise InputError(f"Chromium cannot open {url}: {error}. Every user must be able to read it.")
        if "Page.loadEventFired" not in self._events:
            self._wait_for(lambda message: message.get("method") == "Page.loadEventFired")

    def evaluate(self, script: str) -> None:
        if error := self.call("Runtime.evaluate", expression=script).get("exceptionDetails"):
            raise RuntimeError(f"A script failed in Chromium: {error}")

    def _wait_for(self, is_wanted: Callable[[dict[str, Any]], bool]) -> dict[str, Any]:
        while True:
            while b"\0" not in self._unread:
                ready = select.select([self._replies], [], [], PATIENCE)[0]
                if not (ready and (data := os.read(self._replies.fileno(), 1 << 20))):
                    raise RuntimeError("Chromium has stopped answering.")
                self._unread += data
            text, self._unread = self._unread.split(b"\0", 1)
            message = json.loads(text)
            self._events.add(message.get("method"))
            if is_wanted(message):
                return message


@contextmanager
def open_tab() -> Iterator[Tab]:
    if not (chromium := shutil.which("chromium")):
        raise InputError("Drawing web pages needs Chromium. Install Debian's package chromium.")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        user: dict[str, Any] = {}
        if os.geteuid() == 0:  # Chromium's sandbox needs an unprivileged user
            user = {"user": "nobody", "group": "nogroup", "extra_groups": []}
            shutil.chown(profile, "nobody")
        with subprocess.Popen(
            [*WITH_PIPES, chromium, *FLAGS, f"--user-data-dir={profile}"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env={"PATH": os.defpath, "HOME": profile},
            **user,
        ) as browser:
            assert browser.stdin and browser.stdout
            try:
                yield Tab(browser.stdin, browser.stdout)
            finally:
                browser.terminate()
