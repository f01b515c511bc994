"""Random curves and points, and a kummer line held beside the oracle's curve."""

from math import gcd, prod

from sage.all import EllipticCurve, pari

from kummer import KummerLine

from . import oracle
from .oracle import Curve, X


class Line:
    """`K` is kummer's line and `curve` the oracle's. Points tend to lie in a `subfield`."""

    def __init__(self, case, field, K, curve, subfield=None):
        self.case, self.field, self.K, self.curve, self.subfield = case, field, K, curve, subfield
        case.note("line A =", curve.A)
        case.equal("A", field.read(K.a()), curve.A)

    def to(self, K, curve):
        """Another line of the same case."""
        return Line(self.case, self.field, K, curve, self.subfield)

    def _degree(self):
        return self.subfield if self.case.chance(0.8) else None

    def point(self, x):
        """kummer's point for x, perhaps scaled."""
        field = self.field
        if self.case.chance(0.5):
            return self.K(None if x is None else field.write(x))
        scale = field.unit(self.case, self._degree())
        pair = (scale, field.zero) if x is None else (scale * x, scale)
        return self.K(*map(field.write, pair))

    def read(self, xP):
        """The x of kummer's point, which must lie on this line."""
        if xP.parent() is not self.K:
            self.case.equal("the parent", self.field.read(xP.parent().a()), self.curve.A)
        return self.field.ratio(*xP.XZ())

    def check(self, what, xP, x):
        self.case.equal(what, self.read(xP), x)

    def special_x(self):
        """A point of order 1, 2 or 4."""
        kind = self.case.choice(["infinity", "(0, 0)", "order 2", "order 4"])
        if kind == "order 2" and not self.curve.halves:
            kind = "order 4"
        self.case.saw(f"point: {kind}")
        if kind == "order 2":
            return self.case.choice(self.curve.halves)
        sign = self.case.choice([1, -1]) * self.field.one
        return {"infinity": None, "(0, 0)": self.field.zero, "order 4": sign}[kind]

    def random_x(self):
        if self.case.chance(0.2):
            return self.special_x()
        return self.field.random(self.case, self._degree())

    def random_x_on(self, twist):
        while True:
            x = self.random_x()
            if x is None or not self.curve.cubic(x) or self.curve.is_on_twist(x) == twist:
                return x

    def smooth_x(self):
        """A point of smooth order, and that order."""
        case, curve = self.case, self.curve
        if curve.trace is None or case.chance(0.1):
            # The 3-division polynomial has a root on the curves that `_coefficient` plants.
            cheap = self.field.q < 2**140 and case.chance(0.5)
            thirds = oracle.roots(curve.E.elldivpol(3)) if cheap else []
            x = case.choice(thirds) if thirds else self.special_x()
            return x, curve.order(x, 12)
        bound = case.pick({10: 200, 60: 500, 300: 280, 1500: 20, 6000: 5, 2**17: 1, 2**20: 0.1})
        x = self.field.random(case, self._degree())
        exponent = curve.exponent(curve.is_on_twist(x))
        primes = smooth_primes(exponent, bound)
        if len(primes) > 12 and case.chance(0.9):
            primes = case.sample(primes, case.randint(1, 12))
        x = curve.multiply(exponent // prod(primes), x)
        order = curve.order(x, prod(primes))
        excess = gcd(order, case.choice([1, 1, 1, 2, 4, 6, 2**64]))
        return curve.multiply(excess, x), order // excess


def smooth_primes(n, bound):
    """The prime factors of n below `bound`, with multiplicity."""
    found = zip(*pari(n).factor(bound), strict=True)
    return [int(ell) for ell, e in found if ell < bound for _ in range(e)]


def _coefficient(case, field, kind, subfield):
    """An A of this kind, or of another if the field has none."""
    x, one = field.unit(case, subfield), field.one
    if kind == "j = 0" and (3 * one).issquare():
        return case.choice([1, -1]) * oracle.sqrt(3 * one)
    if kind == "supersingular" and field.p % 4 == 1 and field.k % 2 == 0 and field.p < 300:
        # The roots of the Hasse invariant.
        n = field.p // 2
        terms = [pari.binomial(n, i) * pari.binomial(n - i, i) * X ** (n - 2 * i) for i in range(n)]
        return case.choice(oracle.roots(sum(terms[: n // 2 + 1]) * one) or [x])
    if kind in ("j = 0", "j = 1728", "supersingular"):
        return case.choice([0, 0, 6]) * one if kind == "supersingular" else field.zero
    if kind == "order 2":
        return -x - 1 / x
    if kind == "order 3":
        return (1 - 6 * x**2 - 3 * x**4) / (4 * x**3)
    return field.random(case, subfield)


def random_curve(case, field, subfield):
    """A curve whose points are counted, unless that would take long."""
    special = 1 if field.is_small else 6
    kinds = {"random": 4, "order 2": 2, "order 3": 1, "j = 0": 1, "j = 1728": special}
    while True:
        kind = case.pick({**kinds, "supersingular": special + 1})
        A = _coefficient(case, field, kind, subfield)
        if A**2 != 4:
            break
    curve = Curve(A, field.q)
    if A == 6:
        # PARI counts the points for j = 1728 at once, and this curve is 4-isogenous.
        start = Curve(field.zero, field.q).counted()
        curve = oracle.isogeny(start, field.one, 4)[0].codomain
    elif field.is_small or A * (A**2 - 3) == 0:
        curve = curve.counted()
    for _ in range(case.randrange(4) if kind == "supersingular" else 0):
        if curve.halves:
            curve = oracle.isogeny(curve, case.choice(curve.halves), 2)[0].codomain
    return case.choice(curve.isomorphisms()).codomain if case.chance(0.15) else curve


def random_line(case, field):
    subfield = case.choice(list(field.subfields)) if field.k > 1 and case.chance(0.3) else None
    curve = random_curve(case, field, subfield)
    case.saw("curve: over a subfield", subfield is not None)
    case.saw("curve: j = 0", curve.E.j() == 0)
    case.saw("curve: j = 1728", curve.E.j() == 1728)
    case.saw("curve: supersingular" if curve.is_supersingular() else "curve: ordinary")
    form = case.pick({"A": 5, "(A : C)": 5, "a Sage curve": field.is_sage})
    case.saw(f"line: from {form}")
    if form == "A":
        K = KummerLine(field.ring, field.write(curve.A))
    elif form == "(A : C)":
        C = field.unit(case, subfield)
        K = KummerLine(field.ring, [field.write(curve.A * C), field.write(C)])
    else:
        K = KummerLine(EllipticCurve(field.ring, [0, field.write(curve.A), 0, 1, 0]))
    return Line(case, field, K, curve, subfield)
