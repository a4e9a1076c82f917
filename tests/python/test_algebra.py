"""Operators and verbs, against python-flint, and the exceptions that they raise."""

from fractions import Fraction

import numpy as np
import pytest
from cases import NUMBER_RINGS, PRIMES, integers, pairs, plain, sides, specimen, tables
from hypothesis import given
from hypothesis import strategies as st

import exactmat as em
import flint


@pytest.mark.parametrize("ring", NUMBER_RINGS)
@given(st.data(), sides, sides, integers)
def test_operators(ring, data, m, n, factor):
    (a, x), (b, y) = data.draw(pairs(ring, m, n)), data.draw(pairs(ring, m, n))
    assert a.tolist() == plain(x)
    assert (a + b).tolist() == plain(x + y)
    assert (a - b).tolist() == plain(x - y)
    assert (-a).tolist() == plain(-x)
    assert (factor * a).tolist() == (a * factor).tolist() == plain(x * factor)
    assert (a @ b.T).tolist() == plain(x * y.transpose())
    assert a.gram().tolist() == plain(x.transpose() * x)
    assert (a == b, a != b) == (plain(x) == plain(y), plain(x) != plain(y))
    square, peer = a @ b.T, x * y.transpose()
    assert (square**3).tolist() == plain(peer * peer * peer)
    square.addmul(a, a.T)
    square.submul(b, b.T)
    assert square.tolist() == plain(peer + x * x.transpose() - y * y.transpose())


@pytest.mark.parametrize("ring", ["Z", "Q", *PRIMES])
@given(st.data(), st.integers(1, 4))
def test_square_matrices(ring, data, n):
    (a, x), (b, y) = data.draw(pairs(ring, n, n)), data.draw(pairs(ring, n, 2))
    assert a.det() == a.lu().det() == plain(x.det())
    assert a.rank() == a.lu().rank() == x.rank()
    assert a.charpoly() == plain(x.charpoly())
    if ring in PRIMES:
        assert a.minpoly() == plain(x.minpoly())
    else:  # FLINT's own is wrong for some, such as diag(2^63-1, 0) over Q.
        powers = flint.fmpq_mat([(x**k).entries() for k in range(n)])
        assert len(a.minpoly()) == powers.rank() + 1 and a.minpoly()[-1] == 1
        assert a.evaluate(a.minpoly()).is_zero()
    for f in [2, 0, 1], "x^2 + 2", flint.fmpz_poly([2, 0, 1]):
        assert a.evaluate(f).tolist() == plain(x * x + 2 * x**0)
    if x.det() == 0:
        with pytest.raises(ZeroDivisionError, match="singular"):
            a.inv()
        return
    assert a.inv().tolist() == (a**-1).tolist() == plain(x.inv())
    assert a.solve(b).tolist() == a.lu().solve(b).tolist() == plain(x.solve(y))


@pytest.mark.parametrize("ring", ["Q", "GF(2)", "GF(251)"])
@given(st.data(), st.integers(1, 4), st.integers(1, 4))
def test_echelon_forms(ring, data, m, n):
    a, x = data.draw(pairs(ring, m, n))
    echelon, rank = x.rref()
    assert a.rref().tolist() == plain(echelon)
    rows = plain(echelon)[:rank]
    assert a.pivots() == [next(j for j, c in enumerate(row) if c) for row in rows]
    right, left = a.nullspace(), a.nullspace(left=True)
    assert right.shape == (n, n - rank) and (a @ right).is_zero()
    assert left.shape == (m - rank, m) and (left @ a).is_zero()


@given(st.data(), st.integers(1, 4), st.integers(1, 4))
def test_normal_forms(data, m, n):
    a, x = data.draw(pairs("Z", m, n))
    h, u = a.hermite(transform=True)
    assert h.tolist() == a.hermite().tolist() == plain(x.hnf()) == (u @ a).tolist()
    factors, u, v = a.smith(transform=True)
    assert (u @ a @ v).tolist() == plain(x.snf())
    assert factors == a.smith() == [x.snf()[i, i] for i in range(min(m, n))]
    torsion = [d for d in factors if d > 1]
    assert a.cokernel() == torsion + [0] * (m - x.rank())
    assert a.cokernel(left=True) == torsion + [0] * (n - x.rank())
    kernel = a.nullspace(left=True, lattice=True)
    assert (kernel @ a).is_zero() and kernel.smith() == [1] * (m - x.rank())


@given(st.data())
def test_polynomial_products(data):
    coefficients = st.lists(integers, max_size=3)
    a, b = data.draw(tables(coefficients, 2, 2)), data.draw(tables(coefficients, 2, 2))
    x, y = ([list(map(flint.fmpz_poly, row)) for row in t] for t in (a, b))
    product = [[r[0] * y[0][j] + r[1] * y[1][j] for j in (0, 1)] for r in x]
    for ring, reduce in [
        ("Z[x]", lambda f: f),
        ("Z/7[t]", lambda f: flint.nmod_poly(f, 7)),
        ("Z[i]/(i^2+1)", lambda f: f % flint.fmpz_poly([1, 0, 1])),
        ("GF(9)", lambda f: flint.nmod_poly(f, 3) % flint.nmod_poly([2, 2, 1], 3)),
    ]:
        expected = [[plain(reduce(f)) for f in row] for row in product]
        assert (em.Matrix(a, ring) @ em.Matrix(b, ring)).tolist() == expected
    sixth = [[plain(flint.fmpq_poly(f) / 6) for f in row] for row in product]
    assert ((em.Matrix(a, "Q[x]") / 2) @ (em.Matrix(b, "Q[x]") / 3)).tolist() == sixth


def test_linear_algebra_over_polynomials():
    a = em.random(2, 3, "Z/7[x]", length=3, seed=1)
    (p, q, _), (r, s, _) = ([flint.nmod_poly(f, 7) for f in row] for row in a.tolist())
    square, det = a[:, :2], p * s - q * r
    assert square.det() == plain(det)
    n, d = square.inv_fraction()
    assert square @ n == d * em.identity(2, a.ring)
    assert sum(square.popov().row_degrees()) == det.degree()
    assert square.popov([0, 100])[0, 1] == []  # A steep shift gives the Hermite form.
    assert (a @ a.nullspace(shift=[0, 9, 0])).is_zero()
    assert a.T.nullspace(left=True, shift=[0, 9, 0]) == a.nullspace(shift=[0, 9, 0]).T
    assert a.T.approximant(5).mul_truncated(a.T, 5).is_zero()
    assert em.from_coefficients(a.coefficients()) == a
    with pytest.raises(ValueError, match="needs 3 integers"):
        a.popov([0, 1])


def test_extension_field():
    field = flint.fq_default_ctx(2, 8)
    a = em.random(2, 2, "GF(256)", seed=3)
    (p, q), (r, s) = ([field(x) for x in row] for row in a.tolist())
    assert field(a.det()) == p * s - q * r
    assert field(a.inv()[0, 0]) == s / (p * s - q * r)
    assert field((a / "a^2+1")[1, 1]) == s / field([1, 0, 1])
    assert a * [1] == 3 * a == a


def test_scalars():
    a = em.Matrix([[2, 4]])
    assert (a / 4).tolist() == [[Fraction(1, 2), 1]]
    assert (a * 2.0).ring == "Z" and (a * Fraction(2)).ring == "Q"
    assert (a.change_ring("Z/7") * Fraction(1, 2)).tolist() == [[1, 2]]
    assert (a.change_ring("f64") * 0.25).tolist() == [[0.5, 1.0]]
    assert (a.change_ring("f64") / 4).tolist() == [[0.5, 1.0]]
    assert (a.change_ring("Z[x]") / 2).tolist() == [[[1], [2]]]
    assert (a.change_ring("Z[x]") * flint.fmpq(1, 4)).tolist() == [[[0.5], [1]]]
    assert (a.change_ring("Z/7[x]") / 2).tolist() == [[[1], [2]]]


def test_equality():
    a = em.Matrix([[1, 2]])
    assert a == a.change_ring("Q") == em.Matrix(a, context=em.Context("cpu"))
    assert a != a.change_ring("Z/7") and a != a.T and a != [[1, 2]]
    with pytest.raises(TypeError, match="unhashable"):
        hash(a)


def test_batches():
    a, b = specimen("Z", 4, 2), specimen("Z", 4, 3)
    moduli = [2**64 - 1, 10]
    products = a.mul_batch(b, 2, moduli=moduli)
    for i, n in enumerate(moduli):
        x, y = (flint.fmpz_mat(m[2 * i : 2 * i + 2].tolist()) for m in (a, b))
        assert products[2 * i : 2 * i + 2].tolist() == plain(flint.nmod_mat(x * y, n))
        assert a.det_batch(2, moduli=moduli)[i] == x.det() % n


A = em.Matrix([[1, 2], [2, 4]])
REFUSALS = [
    (lambda: A @ A[:1], ValueError, "shapes"),
    (lambda: A + A.change_ring("Z/7"), ValueError, "different rings"),
    (lambda: A @ em.Matrix(A, context=em.Context("cpu")), ValueError, "contexts"),
    (lambda: A[:1].det(), ValueError, "square"),
    (lambda: A**-1, ZeroDivisionError, "singular"),
    (lambda: A / 0, ZeroDivisionError, "zero|inverse"),
    (lambda: A.change_ring("Z/6") / 2, ZeroDivisionError, "inverse"),
    (lambda: A.solve(em.identity(2)), ValueError, "no solution"),
    (lambda: A.change_ring("Z/6").rank(), ValueError, "field"),
    (lambda: A.change_ring("f64").smith(), NotImplementedError, "f64"),
    (lambda: A * A, TypeError, "a @ b"),
    (lambda: A * 0.5, ValueError, "0.5 is not an integer"),
    (lambda: A * None, TypeError, "NoneType"),
    (lambda: A + 1, TypeError, "unsupported operand"),
    (lambda: A**0.5, TypeError, "unsupported operand"),
    (lambda: A.solve([[1], [2]]), TypeError, "expected a Matrix"),
    (lambda: A.copy().addmul(A, A / 3), ValueError, "over Q"),
    (
        lambda: A.change_ring("Z/5") * flint.nmod(3, 7),
        ValueError,
        "Z/7 is not one of Z/5",
    ),
    (lambda: em.stack(A, A[:, :1]), ValueError, "shapes"),
    (lambda: em.zeros(-1, 2), ValueError, "size"),
    (lambda: em.zeros(2**40, 2**40), ValueError, "too large"),
    (lambda: em.zeros(1, 1, "GF(6)"), ValueError, "prime"),
    (lambda: em.zeros(1, 1, int), TypeError, "spec"),
    (lambda: em.random(2**20, 2**20), MemoryError, "memory"),
    (
        lambda: em.random(999, 999, context=em.Context("cpu", memory=2**20)),
        MemoryError,
        "cap",
    ),
    (lambda: A.evaluate({0: -2, 1: 1}), TypeError, "dict"),
    (lambda: A.evaluate(np.poly1d([1, -5])), TypeError, "poly1d"),
    (lambda: A.evaluate(flint.nmod_poly([1, 1], 7)), ValueError, "Z/7"),
    (lambda: A.change_ring("GF(4)").evaluate("a + 1"), TypeError, "list"),
    (lambda: A @ np.eye(2, dtype=int), TypeError, "em.Matrix"),
    (lambda: em.Matrix([["x"]]).inv(), ZeroDivisionError, "the method inv_fraction"),
    (lambda: em.Context("gpu:999"), em.DeviceError, "GPU 999"),
]


@pytest.mark.parametrize(("call", "exception", "words"), REFUSALS)
def test_refusals(call, exception, words):
    with pytest.raises(exception, match=words):
        call()
    assert A.tolist() == [[1, 2], [2, 4]]
