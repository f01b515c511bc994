"""The expected values, from the group law and isogenies of Sage's PARI. It never uses kummer.

Elements are PARI's, and a point of a line is its x, or None at infinity. An `assert` here checks
the oracle against itself: the model of docs/api.md against PARI's own isogenies.
"""

from functools import cached_property
from math import isqrt, prod

from sage.all import pari

X = pari("x")
_walk = pari("(E, P, n) -> my(R = [0]); vector(n, i, R = elladd(E, R, P); R[1])")
_sum = pari("xs -> vecsum([r - 1/r | r <- xs])")
_products = pari("(x, xs) -> [vecprod([x*r - 1 | r <- xs]), vecprod([x - r | r <- xs])]")


def coefficients(a, length=0):
    """Those of an element, low to high."""
    return [int(c) for c in a.getattr("pol").Vecrev(length)]


def ordinal(a):
    """Orders elements by their coefficients, from the highest down."""
    digits = coefficients(a)
    return len(digits), digits[::-1]


def sqrt(a):
    """The smaller root, where PARI's is random."""
    root = a.sqrt()
    return min(root, -root, key=ordinal)


def roots(polynomial):
    # In PARI 2.17, `polrootsmod` fails on some cubics over a large GF(p^2).
    linear = (f for f in polynomial.factor()[0] if f.poldegree() == 1)
    return sorted((-f[0] / f[1] for f in linear), key=ordinal)


def prime_factors(n):
    """Ascending, with multiplicity."""
    return [int(ell) for ell, e in zip(*pari(n).factor(), strict=True) for _ in range(e)]


def montgomery_scales(E):
    """The s for which x -> (x - r)/s, for some r, takes PARI's curve to a Montgomery line."""
    cubic = E.elldivpol(2) * E.disc() ** 0 / 4
    squares = (cubic.deriv()(r) for r in roots(cubic))
    return [sign * sqrt(square) for square in squares if square.issquare() for sign in (1, -1)]


class Side:
    """The curve B*y^2 = x^3 + A*x^2 + x, which PARI holds with x scaled by B."""

    def __init__(self, A, B):
        self.A, self.B, self.E = A, B, pari.ellinit([0, A * B, 0, B * B, 0])

    def lift(self, x):
        if x is None:
            return pari([0])
        return pari([self.B * x, self.B * sqrt(self.B * x * (x * (x + self.A) + 1))])

    def x(self, P):
        return P[0] / self.B if len(P) == 2 else None


class Curve:
    """A Montgomery curve and its twist. `trace` is that of Frobenius, if it is known."""

    def __init__(self, A, q, trace=None):
        self.A, self.q, self.trace = A, q, trace
        self.cubic = pari.Pol([A**0, A, A**0, 0 * A])

    @cached_property
    def E(self):
        return Side(self.A, self.A**0).E

    @cached_property
    def halves(self):
        """The x of the points of order 2 other than (0, 0)."""
        if not (discriminant := self.A**2 - 4).issquare():
            return []
        root = sqrt(discriminant)
        return [(root - self.A) / 2, (-root - self.A) / 2]

    def counted(self):
        return Curve(self.A, self.q, self.q + 1 - int(self.E.ellcard()))

    def is_supersingular(self):
        if self.trace is None:
            return bool(self.E.ellissupersingular())
        return self.trace % int(self.A.getattr("p")) == 0

    def is_on_twist(self, x):
        return x is not None and not self.cubic(x).issquare()

    def exponent(self, twist):
        """A multiple of every order on one side."""
        count = self.q + 1 + (self.trace if twist else -self.trace)
        return isqrt(count) if self.trace**2 == 4 * self.q else count

    def through(self, x):
        """A side and its point above x, with no square root."""
        if x is not None and (B := self.cubic(x)):
            return Side(self.A, B), pari([B * x, B * B])
        side = Side(self.A, self.A**0)
        return side, side.lift(x)

    def multiply(self, n, x):
        if x is None or n == 1:
            return x
        side, P = self.through(x)
        return side.x(side.E.ellmul(P, n))

    def multiples(self, x, count):
        """x(P) to x([count]P), which are finite, as a PARI vector."""
        side, P = self.through(x)
        return _walk(side.E, P, count) / side.B

    def order(self, x, multiple):
        side, P = self.through(x)
        assert len(side.E.ellmul(P, multiple)) == 1
        return int(side.E.ellorder(P, multiple))

    def quotient(self, x):
        """PARI's codomain for the kernel that x generates, up to twist."""
        side, P = self.through(x)
        return pari.ellinit(side.E.ellisogeny(P, 1))

    def isomorphisms(self):
        """Every map x -> (x - r)/s onto a Montgomery line."""
        found = []
        for r in 0 * self.A, *self.halves:
            square = self.cubic.deriv()(r)
            for s in (root := sqrt(square), -root) if square.issquare() else ():
                image = self.cubic(s * X + r) / s**3
                assert image[0] == 0 and image[1] == 1
                found.append(Step(self, 1, image[2], 1 / s, lambda x, r=r, s=s: (x - r, s)))
        return found


class Step:
    """A map onto the line A. It is `fraction`, which grows like `slope * x`."""

    def __init__(self, domain, degree, A, slope, fraction):
        self.domain, self.degree, self.fraction = domain, degree, fraction
        trace = domain.trace and (domain.trace if slope.issquare() else -domain.trace)
        self.codomain = Curve(A, domain.q, trace)

    def __call__(self, x):
        top, bottom = (1, 0) if x is None else self.fraction(x)
        return top / bottom if bottom else None


class NoModel(Exception):
    """The codomain has no Montgomery form over the field."""


def _origin_two(curve):
    A = curve.A
    choices = (0, A * A - 4), (A + 2, 4 * (A + 2)), (A - 2, 4 * (2 - A))
    r, s = next(((r, sqrt(square)) for r, square in choices if square.issquare()), (None, None))
    if s is None:
        assert not montgomery_scales(curve.quotient(0 * A))
        raise NoModel
    return Step(curve, 2, (3 * r - 2 * A) / s, 1 / s, lambda x: (x * (x + A - r) + 1, s * x))


def _origin_four(curve, kappa):
    A, scale = curve.A, curve.A - 2 * kappa

    def fraction(x):
        return (x + kappa) ** 2 * (x * (x + A) + 1), scale * x * (x - kappa) ** 2

    return Step(curve, 4, -2 * (A + 6 * kappa) / scale, 1 / scale, fraction)


def _usual(curve, kernel, prime):
    xs, times = curve.multiples(kernel, prime // 2), 1 if prime == 2 else 2

    def fraction(x):
        top, bottom = _products(x, xs)
        return x * top**times, bottom**times

    slope = xs.vecprod() ** times
    return Step(curve, prime, slope * (curve.A - 3 * times * _sum(xs)), slope, fraction)


def _step(curve, kernel, degree):
    if degree == 4:
        step = _origin_four(curve, kernel)
    else:
        step = _usual(curve, kernel, degree) if kernel else _origin_two(curve)
    if degree < 12 and curve.q < 2**10:
        # The step is PARI's, followed by an affine map that carries one cubic to the other.
        side, P = curve.through(kernel)
        (_, a2, _, a4, a6), (f, _, h) = side.E.ellisogeny(P)
        top, bottom = step.fraction(X / side.B)
        quotient, rest = pari.divrem(f * bottom, h * h)
        scale = quotient.pollead() / top.pollead()
        shift, remainder = pari.divrem(quotient - scale * top, bottom)
        assert not rest and not remainder and shift.poldegree() <= 0
        assert pari.Pol([1, a2, a4, a6])(scale * X + shift) == scale**3 * step.codomain.cubic
    elif degree < 200:
        assert curve.quotient(kernel).j() == step.codomain.E.j()
    return step


def isogeny(curve, kernel, degree):
    """The steps for a kernel of order `degree`, as `factors()` lists them."""
    degrees = prime_factors(degree)
    if degree % 4 == 0 and curve.multiply(degree // 2, kernel) == 0:
        degrees[:2] = [4]

    def walk(curve, kernel, degrees):
        if len(degrees) <= 1:
            return [_step(curve, kernel, n) for n in degrees]
        low, high = degrees[: len(degrees) // 2], degrees[len(degrees) // 2 :]
        first = walk(curve, curve.multiply(prod(high), kernel), low)
        return first + walk(first[-1].codomain, image(first, kernel), high)

    return walk(curve, kernel, degrees)


def image(steps, x):
    for step in steps:
        x = step(x)
    return x
