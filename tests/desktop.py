"""Drives the real window as a person would: by its accessible names, the pointer and the keys.

It must run under tests/headless.
"""

import os
import subprocess
import time
from pathlib import Path

import numpy as np
import pyatspi
from PIL import Image

PATIENCE_SECONDS = 60

# With no compositor, a shadow would come out as a thick black frame.
PLAIN_STYLE = "popover > contents { box-shadow: none; border-radius: 0; }"
STILL_SETTINGS = "[Settings]\ngtk-enable-animations=0\ngtk-font-name=Cantarell 11\n"


def wait_for(probe, what):
    """The first true value that `probe` gives."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while time.monotonic() < deadline:
        if found := probe():
            return found
        time.sleep(0.05)
    raise AssertionError(f"gave up waiting for {what() if callable(what) else what}")


def xdotool(*arguments):
    command = ["xdotool", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=20, check=False).stdout


def clipboard(target="UTF8_STRING"):
    command = ["xclip", "-out", "-selection", "clipboard", "-target", target]
    return subprocess.run(command, capture_output=True, timeout=20, check=False).stdout


def descendants(node):
    try:
        children = [child for child in node if child is not None]
    except Exception:  # A widget may go while it is being read.
        return
    for child in children:
        yield child
        yield from descendants(child)


class Window:
    """One ulpscope process. Any GTK warning ends it, and so fails the test."""

    def __init__(self, program, home, *arguments, size=None, **environment):
        self.home = Path(home)
        self.scale = int(environment.get("GDK_SCALE", 1))
        (self.home / "gtk-4.0").mkdir(exist_ok=True)
        (self.home / "gtk-4.0/gtk.css").write_text(PLAIN_STYLE)
        (self.home / "gtk-4.0/settings.ini").write_text(STILL_SETTINGS)
        environment = {"XDG_CONFIG_HOME": str(home), "G_DEBUG": "fatal-warnings", **environment}
        xdotool("mousemove", 2559, 1599)
        with open(self.home / "window.log", "w") as log:
            self.process = subprocess.Popen(
                [program, *map(str, arguments)],
                env={**os.environ, **environment},
                cwd=home,
                stdout=log,
                stderr=log,
            )
        self.root = self.until(self._find_root, "the application")
        self.id = self.until(self.toplevels, "the window")[0]
        xdotool("windowmove", self.id, 0, 0)
        if size:
            self.resize(*size)

    def __enter__(self):
        return self

    def __exit__(self, *problem):
        status = self.process.poll()
        self.process.kill()
        self.process.wait()
        assert status in (None, 0), self.log()
        assert "WARNING" not in self.log() and "CRITICAL" not in self.log(), self.log()

    def log(self):
        return (self.home / "window.log").read_text(errors="replace")

    def until(self, probe, what):
        def checked():
            assert self.process.poll() is None, f"the window ended: {self.log()}"
            return probe()

        return wait_for(checked, what)

    def _find_root(self):
        for application in pyatspi.Registry.getDesktop(0):
            try:
                if application and application.get_process_id() == self.process.pid:
                    return application
            except Exception:  # One that has ended may still be listed.
                continue
        return None

    def toplevels(self, title=None):
        by_title = ("--name", title) if title else ()
        search = ("search", "--all", "--onlyvisible", "--pid", self.process.pid, *by_title)
        return xdotool(*search).split()

    def resize(self, width, height):
        xdotool("windowsize", self.id, width * self.scale, height * self.scale)
        time.sleep(0.4)

    def size(self):
        lines = xdotool("getwindowgeometry", "--shell", self.id).split()
        fields = dict(line.split("=") for line in lines)
        return int(fields["WIDTH"]), int(fields["HEIGHT"])

    def nodes(self, role=None):
        """Each visible node with its role and name."""
        found = []
        for node in descendants(self.root):
            try:
                if role in (None, node.getRoleName()):
                    found.append((node, node.getRoleName(), node.name))
            except Exception:
                continue
        return found

    def labels(self):
        return [name for _, _, name in self.nodes("label")]

    def find(self, role, name):
        def probe():
            return [node for node, _, found in self.nodes(role) if found == name]

        return self.until(probe, lambda: f"{role} {name!r} in {self.nodes(role)}")[-1]

    def read(self, fragment):
        """The label that holds `fragment`, once there is one."""

        def probe():
            return [label for label in self.labels() if fragment in label]

        return self.until(probe, lambda: f"{fragment!r} in {self.labels()}")[0]

    def press(self, name, role="push button"):
        self.find(role, name).queryAction().doAction(0)

    def keys(self, *keys, window=None):
        xdotool("windowfocus", "--sync", window or self.id, "key", "--delay", 40, *keys)

    def dialog_keys(self, title, *keys):
        self.keys(*keys, window=self.until(lambda: self.toplevels(title), title)[-1])

    def box(self, node):
        """Left, top, width and height in the window's picture."""
        frame = (self.size()[0] // self.scale - self._extents(self.root[0]).width) // 2
        box = self._extents(node)
        return [value * self.scale for value in (box.x + frame, box.y + frame, *box[2:])]

    @staticmethod
    def _extents(node):
        return node.queryComponent().getExtents(pyatspi.WINDOW_COORDS)

    def point(self, node, across=0.5, down=0.5):
        left, top, width, height = self.box(node)
        xdotool("mousemove", "--window", self.id, int(left + across * width), int(top + down * height))
        time.sleep(0.1)

    def click(self, node, across=0.5, down=0.5, button=1):
        self.point(node, across, down)
        xdotool("click", button)

    def choose_file(self, title, path):
        chooser = self.until(lambda: self.toplevels(title), title)[0]
        time.sleep(0.7)
        self.keys("ctrl+l", "ctrl+a", window=chooser)
        xdotool("type", "--delay", 5, path)
        time.sleep(0.7)
        xdotool("key", "Return")
        wait_for(lambda: not self.toplevels(title), "the chooser to close")

    def screenshot(self, path=None, window=None):
        path = path or self.home / "screenshot.png"
        subprocess.run(["import", "-window", window or self.id, path], check=True, timeout=20)
        return np.asarray(Image.open(path).convert("RGB"))

    def picture_of(self, node):
        left, top, width, height = self.box(node)
        return self.screenshot()[top : top + height, left : left + width]
