"""Sites that the built program writes, opened from disk in headless Chromium."""

import os
import subprocess
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

from bench import shapes
from bench.shapes import layers

ROOT = Path(__file__).parents[2]
VULCANC = Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target")) / "debug/vulcanc"


def write_site(project, out):
    # A secret in the environment would keep the example's expanded SQL off its site.
    bare = {"PATH": os.environ["PATH"]}
    subprocess.run([VULCANC, "docs", project, "--out", out], check=True, env=bare)
    return (out / "index.html").as_uri()


@pytest.fixture(scope="session")
def shop(tmp_path_factory):
    return write_site(ROOT / "fixtures/shop", tmp_path_factory.mktemp("shop"))


@pytest.fixture(scope="session")
def large(tmp_path_factory):
    project = tmp_path_factory.mktemp("large")
    shapes.write(project, layers.files(5000, seed=1))
    return write_site(project, project / "site")


@pytest.fixture
def site_of(tmp_path):
    def write(files):
        shapes.write(tmp_path, files.items())
        return write_site(tmp_path, tmp_path / "site")

    return write


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        program = os.environ["VULCANC_TEST_CHROMIUM"]
        yield playwright.chromium.launch(executable_path=program, args=["--disable-gpu"])


@pytest.fixture
def page(browser):
    """Fails the test if a script throws, breaks the page's policy or reaches for the network."""
    page = browser.new_page(viewport={"width": 1280, "height": 800})
    faults = []
    page.on("pageerror", faults.append)
    page.on("dialog", faults.append)
    page.on("console", lambda line: "Content Security" in line.text and faults.append(line.text))
    page.on("request", lambda sent: sent.url.startswith("file:") or faults.append(sent.url))
    yield page
    page.close()
    assert not faults
