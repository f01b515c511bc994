"""Damaged pickles and files are refused, with their cause."""

import pytest
import sage.all as sage

from kummer import (
    GF,
    FieldElement,
    KummerLine,
    KummerLineIsogeny,
    KummerLineIsogeny_Generic,
    KummerPoint,
)
from kummer._pickle import restore
from kummer.csidh import CSIDH
from kummer.sage._isogeny import Composite, Cyclic
from kummer.sike import SIKE

F = GF(419)
K = KummerLine(F, 0)
PHI = KummerLineIsogeny(K, K(47), 35)
STEPS = list(PHI.factors())


class Identity(KummerLineIsogeny_Generic):
    def __init__(self, degree=1):
        self._domain, self._codomain, self._degree = K, K, degree

    def __call__(self, P):
        return P


@pytest.mark.parametrize(
    ("cls", "kind", "data"),
    [
        (None, "line", (F, [0], [1])),
        (int, "line", (F, [0], [1])),
        (KummerPoint, "line", (F, [0], [1])),
        (KummerLine, "field", (419, [0, 1], "")),
        (KummerLine, "cyclic", (K, K(47), 35, None)),
        (KummerPoint, "custom", ()),
        (SIKE, "csidh", ("p512",)),
    ],
)
def test_a_pickle_of_another_class(cls, kind, data):
    with pytest.raises(TypeError, match="its class is not a"):
        restore(cls, 1, kind, data)


@pytest.mark.parametrize(
    ("cls", "kind", "data"),
    [
        (GF, "field", (419, None, "")),
        (GF, "field", (419, range(10**12), "t")),
        (FieldElement, "element", (K, [1])),
        (FieldElement, "element", (sum, [1])),
        (KummerPoint, "point", (K, [1])),
        (KummerLineIsogeny, "cyclic", (K, K(47), 35, -1)),
        (KummerLineIsogeny, "cyclic", (K, K(47), 35, 2**64)),
        (KummerLineIsogeny, "composite", (STEPS, [True])),
        (KummerLineIsogeny, "composite", (STEPS[:1], [True, True])),
        (KummerLineIsogeny, "isomorphism", (F, K, [0], [1])),
        (KummerLineIsogeny, "isomorphism", (K, K, [0], [2])),
        (Identity, "isomorphism", (K, K, [0], [1])),
        (KummerLineIsogeny, "dual", (K,)),
        (KummerLineIsogeny, "dual", (Identity(),)),
        (KummerLineIsogeny, "dual", (PHI * Identity(),)),
        (CSIDH, "csidh", ()),
        (CSIDH, "csidh", "p512"),
    ],
)
def test_a_pickle_with_data_of_another_form(cls, kind, data):
    with pytest.raises(ValueError, match=f"damaged: its kind, '{kind}', holds"):
        restore(cls, 1, kind, data)


@pytest.mark.parametrize(
    ("version", "kind", "cause"),
    [
        (0, "line", "damaged"),
        (None, "line", "damaged"),
        (1, [], "damaged"),
        (1, "surface", "unknown kind 'surface'"),
    ],
)
def test_a_pickle_with_no_version_or_kind(version, kind, cause):
    with pytest.raises(ValueError, match=cause):
        restore(KummerLine, version, kind, (F, [0], [1]))


@pytest.mark.parametrize(
    ("cls", "kind", "data", "error"),
    [
        (Cyclic, "sage cyclic", ([], 5), TypeError),
        (Cyclic, "sage cyclic", (sage.EllipticCurve(sage.GF(419), [1, 0])(0, 0), -2), ValueError),
        (Composite, "sage composite", ([1],), TypeError),
        (Composite, "sage composite", (sage.GF(419),), TypeError),
    ],
)
def test_a_damaged_sage_morphism(cls, kind, data, error):
    with pytest.raises(error):
        restore(cls, 1, kind, data)


@pytest.mark.parametrize("degree", [0, -1])
@pytest.mark.parametrize("use", [repr, lambda phi: (PHI * phi).degree()])
def test_a_subclass_whose_degree_is_not_positive(degree, use):
    with pytest.raises(ValueError, match="the degree must be positive"):
        use(Identity(degree))


def test_a_parameter_file_without_end():
    with pytest.raises(ValueError, match="size of a parameter file is past the limit"):
        CSIDH.from_file("/dev/zero")
