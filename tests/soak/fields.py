"""Random fields, each held twice: as the user gives it to kummer, and in PARI for the oracle."""

import json
from functools import cached_property, lru_cache
from itertools import chain, count
from math import prod
from pathlib import Path

from sage.all import GF, ZZ, Zmod, pari

import kummer

from .case import Case, Mismatch
from .oracle import Side, coefficients

PRIMES = json.loads((Path(__file__).parents[1] / "data" / "primes.json").read_text())["primes"]
#: This many consecutive seeds share a field, which costs more than a case.
SEEDS_PER_FIELD = 25


class Field:
    """GF(p^k) with a random modulus. `world` is "kummer.GF", or an implementation of Sage's."""

    def __init__(self, draw, p, k, world):
        self.p, self.k, self.q, self.world = p, k, p**k, world
        self.is_sage = world != "kummer.GF"
        self.modulus = _modulus(draw, p, k)
        self.gen = pari.ffgen(pari.Polrev(self.modulus, "t") * pari.Mod(1, p))
        self.zero, self.one = 0 * self.gen, self.gen**0
        self.nonsquare = next(a for _ in count() if not (a := self.random(draw)).issquare())
        self._subfield_source = self.random(draw)

    def __str__(self):
        return f"GF({self.p}^{self.k}), modulus {self.modulus}, as {self.world}"

    @cached_property
    def ring(self):
        if not self.is_sage:
            return kummer.GF((self.p, self.k), "t", modulus=self.modulus)
        if self.world == "Zmod":
            return Zmod(self.p)
        modulus = self.modulus if self.k > 1 else None
        return GF((self.p, self.k), "t", modulus=modulus, impl=self.world, proof=False)

    @cached_property
    def subfields(self):
        """For each proper divisor d of k, an element of GF(p^d) that most likely generates it."""
        norm = {d: (self.q - 1) // (self.p**d - 1) for d in range(1, self.k) if self.k % d == 0}
        return {d: self._subfield_source**e if d > 1 else self.one for d, e in norm.items()}

    @property
    def is_small(self):
        """Whether points are quickly counted, and orders factored."""
        return self.q < 2**42

    def element(self, digits, base=None):
        return _horner(digits, self.gen if base is None else base, self.zero)

    def random(self, draw, degree=None):
        """An element of the subfield of this degree. Some have digits at which carries happen."""
        p, degree = self.p, degree or self.k
        if draw.chance(0.1):
            power = 1 << draw.choice([32, 64]) * draw.randrange(p.bit_length() // 64 + 1)
            digits = draw.choices([0, 1, -1, p // 2, power, power - 1, -power], k=degree)
        else:
            digits = [draw.randrange(p) for _ in range(degree)]
        return self.element(digits, self.subfields[degree] if degree < self.k else None)

    def unit(self, draw, degree=None):
        return self.random(draw, degree) or self.one

    def side(self, curve, twist):
        """The oracle's curve itself, or its twist."""
        return Side(curve.A, self.nonsquare if twist else self.one)

    def write(self, a):
        """The user's element for one of PARI's."""
        digits = coefficients(a, self.k)
        if self.k == 1:
            return self.ring(digits[0])
        if not self.is_sage:
            return self.ring(digits)
        return _horner(map(ZZ, digits), self.ring.gen(), self.ring.zero())

    def read(self, value):
        """PARI's element for an answer, which must lie in the user's field."""
        if value.parent() is not self.ring and (self.is_sage or value.parent() != self.ring):
            raise Mismatch(f"{value} lies in {value.parent()}")
        if self.k == 1:
            return self.zero + int(value)
        if self.world == "pari_ffelt":
            return self.element(pari(value).getattr("pol").Vecrev())
        return self.element(ZZ(value.to_integer()).digits(self.p) if self.is_sage else value.list())

    def integer(self, value):
        """An answer that must be an integer of the user's world."""
        if type(value) is not (type(ZZ(0)) if self.is_sage else int):
            raise Mismatch(f"{value} has type {type(value)}")
        return int(value)

    def ratio(self, X, Z):
        """The x of the user's (X : Z), or None at infinity."""
        X, Z = self.read(X), self.read(Z)
        if not X and not Z:
            raise Mismatch("(0 : 0) is not a point")
        return X / Z if Z else None


def _horner(digits, base, total):
    for digit in reversed(list(digits)):
        total = total * base + digit
    return total


def _modulus(draw, p, k):
    if k == 1:
        return [0, 1]
    shape = draw.pick({"dense": 2, "small": 1, "binomial": 2})
    for attempt in count():
        if shape == "binomial" and attempt < 8:
            low = [attempt + 1] + [0] * (k - 1)
        elif shape == "small":
            low = [draw.randint(-2 - attempt // k, 2 + attempt // k) for _ in range(k)]
        else:
            low = [draw.randrange(p) for _ in range(k)]
        if (pari.Polrev([*low, 1]) * pari.Mod(1, p)).polisirreducible():
            return [c % p for c in low] + [1]


def _prime(start, step):
    """The first in the progression, which turns round if it runs out."""
    candidates = chain(range(start, 2, step), count(start, abs(step)))
    return next(n for n in candidates if n > 2 and pari(n).ispseudoprime())


def _prime_near(draw, bits):
    """A prime just below or above 2^bits, often with a smooth factor in p + 1 or p - 1."""
    direction = draw.choice([-1, 1])
    step = draw.pick({"nearest": 1, "smooth": 4, "zero limbs": 2})
    if step == "nearest":
        return _prime(2**bits + direction, 2 * direction)
    primes = [2, 2, 3, 3, 5, 7, 11, 13, 31, 53, 97, 211, 587]
    smooth = 4 * prod(draw.choices(primes, k=min(8, bits // 12)))
    if step == "zero limbs":
        smooth <<= max(0, bits - smooth.bit_length() - draw.choice([12, 20, bits // 2]))
    start = (2**bits // smooth + direction) * smooth + draw.pick({-1: 4, 1: 1})
    return _prime(start, direction * smooth)


def _size(draw, family):
    """p and k."""
    degree = draw.pick({1: 8, 2: 10, 3: 1, 4: 1})
    match family:
        case "tiny":
            return draw.choice([3, 5, 7, 11, 13, 17, 19, 23, 31, 43, 47]), draw.choice([1, 1, 2])
        case "small characteristic":
            p = draw.choice([3, 3, 3, 5, 5, 7, 11])
            return p, draw.choice([k for k in range(2, 14) if p**k < 2**21])
        case "small":
            bits = min(draw.randint(7, 34), draw.randint(10, 40)) // degree + 2
            return _prime(draw.randrange(2 ** (bits - 1), 2**bits) | 1, 2), degree
        case "high degree":
            return _prime(draw.randrange(3, 2**11) | 1, 2), draw.choice([4, 5, 6, 8, 10, 12, 17])
        case "word boundary":
            return _prime_near(draw, draw.choice([15, 16, 31, 32, 62, 63, 64, 64])), degree
        case "limb boundary":
            limbs = draw.pick({2: 120, 3: 50, 4: 80, 5: 9, 6: 9, 7: 9, 8: 12, 16: 4, 32: 1})
            bits = 64 * limbs - draw.pick({0: 4, 1: 1, 2: 1, 3: 1})
            return _prime_near(draw, bits), degree if limbs < 5 else draw.choice([1, 1, 2])
        case "cryptographic":
            named = {int(prime["p"]): prime["bits"] ** -2 for prime in PRIMES.values()}
            p = draw.pick({p: min(weight, 250**-2) for p, weight in named.items()})
            return p, draw.pick({1: 3, 2: 6, 4: p < 2**256})


FAMILIES = {
    "tiny": 30,
    "small characteristic": 10,
    "small": 42,
    "high degree": 1,
    "word boundary": 10,
    "limb boundary": 6,
    "cryptographic": 1,
}


def worlds(p, k):
    """Each way to build the field, with its weight."""
    sage = {"modn": 4, "Zmod": 1} if k == 1 else {"pari_ffelt": 4}
    return {"kummer.GF": 5, **sage, **({"givaro": 3} if k > 1 and p**k < 2**14 else {})}


@lru_cache(maxsize=1)
def numbered_field(number):
    """A field and the name of its family."""
    draw = Case(f"field {number}")
    family = draw.pick(FAMILIES)
    p, k = _size(draw, family)
    return Field(draw, p, k, draw.pick(worlds(p, k))), family
