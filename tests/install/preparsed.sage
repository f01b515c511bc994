# Under the preparser, literals are Sage's integers and rationals, and ^ is a power.
import kummer
from kummer.csidh import CSIDH
from kummer_isogeny import KummerLineIsogeny
from kummer_line import KummerLine

p = 2^13 * 3^7 - 1
F.<i> = GF(p^2, modulus=[1, 0, 1])
E = EllipticCurve(F, [0, 6, 0, 1, 0])
P, Q = kummer.sage.torsion_basis(E, 3^7)
K = KummerLine(E)
phi, psi = KummerLineIsogeny(K, K(P), 3^7, threshold=10^3), E.isogeny(P, algorithm="factored")
assert phi.codomain().j_invariant() == psi.codomain().j_invariant()
assert (-5 * K(Q)).x() == (5 * Q)[0] and K(1/2).x() == F(1/2)
assert phi.degree().factor() == factor(3^7) and loads(dumps(phi)) == phi
assert kummer.sage.isogeny(E, P)(Q) == psi(Q)

G.<j> = kummer.GF(p^2, modulus=[1, 0, 1])
assert j^2 == -1 and j^-1 == -j and (KummerLine(G, 6)(j + 2) * 7).x().list() == list((K(i + 2) * 7).x())

toy = CSIDH(primes=[3, 5, 7], bounds=2)
assert toy.action(EllipticCurve(GF(419), [1, 0]), [0, 1, 1]).a2() == 40
kummer.set_num_threads(2)
print("ok")
