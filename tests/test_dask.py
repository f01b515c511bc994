"""The manual's graph walk, on a cluster of two worker processes."""

import re
import subprocess
import sys
from pathlib import Path

import sage.all as sage
from distributed import LocalCluster
from sage.schemes.elliptic_curves.ell_finite_field import supersingular_j_polynomial

PAGE = Path(__file__).parent.parent / "docs/sweeps.md"


def test_the_walk_finds_every_supersingular_curve(tmp_path):
    p, script = 4271, tmp_path / "walk.py"
    source = re.search(r"^```py\n(.*?)^```", PAGE.read_text("utf-8"), re.DOTALL | re.MULTILINE)
    script.write_text(source[1], "utf-8")
    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=2, threads_per_worker=1, **local) as cluster:
        command = [sys.executable, script, str(p), cluster.scheduler_address]
        output = subprocess.check_output(command, text=True, timeout=300)

    F = sage.GF(p**2, "i", modulus=[1, 0, 1])
    found = [F(list(map(int, line.split()))) for line in output.splitlines()]
    assert len(set(found)) == len(found) == p // 12 + 2
    # Sage's polynomial leaves out 0 and 1728, which are supersingular when p is 11 mod 12.
    polynomial = supersingular_j_polynomial(p).change_ring(F)
    assert {j for j in found if polynomial(j)} == {F(0), F(1728)}
