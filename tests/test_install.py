"""The installed package: its main job, its stubs, and Sage's preparser."""

import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import sage.all as sage

import kummer
from kummer import KummerLine, KummerLineIsogeny

TESTS = Path(__file__).parent


def output(folder, *command):
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=900)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def test_the_main_job_needs_neither_sage_nor_dask(tmp_path):
    assert "ok: Python" in output(tmp_path, sys.executable, "-I", TESTS / "install/main_job.py")


def test_a_sage_file(tmp_path):
    script = shutil.copy(TESTS / "install/preparsed.sage", tmp_path)
    assert output(tmp_path, Path(sysconfig.get_path("scripts"), "sage"), script) == "ok\n"


def test_the_stubs_match_the_module(tmp_path):
    stubtest = [sys.executable, "-m", "mypy.stubtest", "kummer._native"]
    assert "Success" in output(tmp_path, *stubtest, "--mypy-config-file", TESTS / "stubtest.ini")


def test_fields_that_only_sage_tells_apart_are_one():
    F, G = (sage.GF(419**2, "i", modulus=[1, 0, 1], proof=flag) for flag in (True, False))
    K, L = KummerLine(F, 0), KummerLine(G, 0)
    assert F != G and K == L and hash(K) == hash(L)
    assert KummerLineIsogeny(K, L(47), 35).codomain().a() == 40
    for other in sage.GF(419**2, "j", modulus=[1, 0, 1]), kummer.GF(419**2, "i"), sage.GF(419):
        assert K != KummerLine(other, 0)
