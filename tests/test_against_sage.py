"""The soak's programs over chosen fields, and degrees at which other software goes wrong."""

import pytest
from sage.all import GF, ZZ, EllipticCurve, next_prime, previous_prime
from soak import arithmetic, isogenies
from soak.case import Case
from soak.fields import Field, worlds
from soak.lines import random_line

from kummer import KummerLine, KummerLineIsogeny_VeluSqrt

#: Prime fields on three integer types, givaro, and PARI.
FIELDS = [(5, 1), (1009, 1), (2**31 - 1, 1), (2**40 - 87, 1)]
FIELDS += [(3, 2), (3, 5), (7, 4), (251, 2), (101, 3), (11, 6), (3, 13), (1019, 6)]
BOUNDARY_PRIMES = [f(2 ** (64 * n)) for n in (1, 2, 4, 8) for f in (previous_prime, next_prime)]
FIELDS += [(int(p), k) for p in BOUNDARY_PRIMES for k in (1, 2)]
FIELDS += [(2**127 - 1, 3), (2**61 - 1, 8), (2**607 - 1, 2), (2**2203 - 1, 1)]


@pytest.mark.parametrize(("p", "k"), FIELDS, ids=lambda n: hex(n)[:12])
def test_every_check_in_every_world(p, k):
    for world in worlds(p, k):
        case = Case(f"{p} {k} {world}")
        line = isogenies.walk(random_line(case, field := Field(case, p, k, world)))
        for check in arithmetic.checks(field):
            check(line)
        assert case.comparisons > 20


@pytest.mark.parametrize("ell", [223, 251, 571, 1019])
def test_square_root_velu_where_a_native_peer_fails(ell):
    p = next(p for c in range(2**60, 2**61) if (p := ZZ(4 * ell * c - 1)).is_prime())
    E = EllipticCurve(GF(p), [1, 0])
    P = next(P for Q in iter(E.random_point, None) if (P := (p + 1) // ell * Q))
    K, Q, expected = KummerLine(E), E.random_point(), E.isogeny(P)
    phi = KummerLineIsogeny_VeluSqrt(K, K(P), ell)
    iso = expected.codomain().isomorphism_to(phi.codomain().curve())
    assert phi(K(Q)).x() == iso(expected(Q))[0]
