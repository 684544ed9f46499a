"""Runs the manual's Python examples."""

import doctest
import re

import pytest

import wordladder


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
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
