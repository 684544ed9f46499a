"""Runs the manual's Python examples."""

import doctest
import re
from pathlib import Path

import pytest

import wordladder

ROOT = Path(__file__).parents[2]
PAGES = [
    str(page.relative_to(ROOT))
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
    if "```pycon" in page.read_text()
]


def test_the_pages_are_found():
    assert "docs/reference/python.md" in PAGES


@pytest.mark.parametrize("page", PAGES)
def test_the_examples_print_what_the_manual_says(root, page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
    (tmp_path / "fixtures").symlink_to(root / "fixtures")
    blocks = re.findall(r"```pycon\n(.*?)```", (root / page).read_text(), re.DOTALL)
    examples = doctest.DocTestParser().get_doctest("\n".join(blocks), {}, page, page, 0)
    failed, tried = doctest.DocTestRunner().run(examples)
    assert tried and not failed


def test_the_packages_own_example():
    assert doctest.testmod(wordladder)[:2] == (0, 2)
