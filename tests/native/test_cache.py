"""Each test edits a small copy of the package, in which a kernel uses a constant from another file."""

import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from ingroup.native.source import PACKAGE

KERNEL = """
from ingroup.constant import STEP
from ingroup.native.jit import inlined, kernel

@inlined
def add(value, more) -> int:
    return value + more

@kernel
def step(value):
    return add(value, STEP)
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


def test_a_new_kernel_can_call_one_that_came_from_the_cache(package):
    caller = "from ingroup.example import kernel, step\n@kernel\ndef twice(value):\n    return step(step(value))"
    (package / "caller.py").write_text(caller)
    run(package)
    assert run(package, "from ingroup.caller import twice; assert twice(1) == 3") == (2, True)


def test_of_processes_that_start_together_only_one_compiles(package):
    with ThreadPoolExecutor(3) as threads:
        assert sorted(threads.map(run, [package] * 3)) == [(2, False), (2, True), (2, True)]


@pytest.mark.skipif(sys.platform == "win32", reason="Every user there has a folder for caches.")
@pytest.mark.parametrize(("mode", "is_used"), [(0o700, True), (0o777, False)])
def test_with_no_folder_to_write_to_a_temporary_one_is_used_if_it_is_private(package, tmp_path, mode, is_used):
    (package / "native" / "__pycache__").touch()  # files, in which not even root can make a folder
    (home := tmp_path / "home").touch()
    (folder := tmp_path / f"ingroup-{os.getuid()}").mkdir()
    folder.chmod(mode)
    environment = {"HOME": str(home), "XDG_CACHE_HOME": str(home), "TMPDIR": str(tmp_path)}
    assert [run(package, **environment) for _ in range(2)] == [(2, False), (2, is_used)]
    assert any(folder.iterdir()) == is_used


CHANGES = {
    "class renamed": ("import numba.core.ccallback; del caching.FunctionCache", True),
    "constructor changed": ("caching.FunctionCache = type('Cache', (), {})", True),
    "attribute changed": (
        "from numba.core.codegen import JitEngine\n"
        "JitEngine._defined_symbols = property(lambda e: frozenset(e.known), lambda e, new: setattr(e, 'known', new))",
        True,
    ),
    "library renamed": (
        "from numba.core import codegen; del codegen.JITCodeLibrary",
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
