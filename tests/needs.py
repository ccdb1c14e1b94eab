"""Tests of an extra or an outside program skip where it is absent, except in CI, where they fail."""

import importlib.util
import os
import shutil

import pytest


def missing(name):
    if os.environ.get("CI"):
        pytest.fail(f"{name} is not installed", pytrace=False)
    pytest.skip(f"{name} is not installed", allow_module_level=True)


def need(module):
    if importlib.util.find_spec(module) is None:
        missing(module)


def need_program(name):
    return shutil.which(name) or missing(name)
