"""Each test edits a small copy of the package, in which a kernel uses a constant from another file."""

import os
import shutil
import subprocess
import sys

import pytest

from ingroup.native.source import PACKAGE

KERNEL = """
from ingroup.constant import STEP
from ingroup.native.jit import kernel

@kernel
def step(value):
    return value + STEP
"""
PROGRAM = "from ingroup.example import step; print(step(1), sum(step.stats.cache_hits.values()))"


@pytest.fixture
def package(tmp_path):
    copy = tmp_path / "ingroup"
    shutil.copytree(PACKAGE / "native", copy / "native", ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copy(PACKAGE / "notices.py", copy)
    for name, text in {"__init__.py": "", "constant.py": "STEP = 1", "example.py": KERNEL}.items():
        (copy / name).write_text(text)
    return copy


def run(package, before="", **environment):
    """The kernel's result, and whether its code came from the cache."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("NUMBA_")}
    command = [sys.executable, "-B", "-c", f"from numba.core import caching\n{before}\n{PROGRAM}"]
    result, hits = subprocess.check_output(command, cwd=package.parent, env=inherited | environment).split()
    return int(result), bool(int(hits))


@pytest.mark.parametrize("elsewhere", [False, True])
def test_an_edit_to_another_file_is_noticed_and_old_code_is_removed(package, elsewhere):
    environment = {"NUMBA_CACHE_DIR": str(package.parent / "cache")} if elsewhere else {}
    assert [run(package, **environment) for _ in range(2)] == [(2, False), (2, True)]
    (old,) = package.parent.rglob("*.nbc")
    (package / "constant.py").write_text("STEP = 5")
    assert run(package, **environment) == (6, False)
    (new,) = package.parent.rglob("*.nbc")
    assert new != old and new.is_relative_to(package) != elsewhere


def test_installations_that_share_a_cache_folder_leave_each_other_alone(package, tmp_path):
    other = shutil.copytree(package, tmp_path / "other" / "ingroup")
    (other / "constant.py").write_text("STEP = 5")
    results = [run(one, NUMBA_CACHE_DIR=str(tmp_path / "cache")) for one in (package, other, package)]
    assert results == [(2, False), (6, False), (2, True)]


def test_code_without_bounds_checks_is_not_used_when_they_are_asked_for(package):
    assert [run(package), run(package, NUMBA_BOUNDSCHECK="1"), run(package)] == [(2, False), (2, False), (2, True)]


CHANGES = {
    "class renamed": ("import numba.core.ccallback; del caching.FunctionCache", True),
    "constructor changed": ("caching.FunctionCache = type('Cache', (), {})", True),
    "method renamed": (
        "load = caching.Cache._load_overload; del caching.Cache._load_overload\n"
        "caching.Cache.load_overload = lambda self, sig, context: (context.refresh(), load(self, sig, context))[1]",
        True,
    ),
    "folder ignored": ("del caching.CacheImpl._locator_classes[0]", False),
    "no folder can be written": ("caching.CacheImpl._locator_classes.clear()", False),
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_change_inside_numba_costs_only_time(package, change):
    before, still_caches = CHANGES[change]
    assert [run(package, before) for _ in range(2)] == [(2, False), (2, still_caches)]
    (package / "constant.py").write_text("STEP = 5")
    assert run(package, before) == (6, False)


@pytest.mark.parametrize("kept_bytes", [0, 100])
@pytest.mark.parametrize("pattern", ["*.nbi", "*.nbc"])
def test_a_damaged_cache_is_made_again(package, pattern, kept_bytes):
    run(package)
    (file,) = package.rglob(pattern)
    os.truncate(file, kept_bytes)
    assert [run(package) for _ in range(2)] == [(2, False), (2, True)]
