import os
import shutil

import pytest


def missing(what):
    """A bare machine skips what it cannot run, and says so. CI must run everything."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")


def find_chromium():
    names = (os.environ.get("CHROMIUM"), "chromium", "chromium-browser", "google-chrome")
    return next((path for name in names if name and (path := shutil.which(name))), None)


CHROMIUM_FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
