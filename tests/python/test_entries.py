"""Lists in and out, indexing, pickling and printing."""

import copy
import pickle
from fractions import Fraction

import numpy as np
import pytest
from cases import ALL_RINGS, EDGES, integers, specimen, tables
from hypothesis import given, settings
from hypothesis import strategies as st

import exactmat as em
from exactmat import Matrix


def test_integers_of_every_width():
    values = [*EDGES, 3**100000, -(7**50000), True]
    m = Matrix([values])
    assert m.tolist() == [values] and list(m[0]) == values
    assert m[:, : len(EDGES)].to_text("csv") == ",".join(map(str, EDGES))
    assert Matrix([values], "Z/1000003").tolist() == [[x % 1000003 for x in values]]
    assert Matrix([[1]], "Z/(10^5000)").ring.modulus == 10**5000


@pytest.mark.parametrize("ring", ALL_RINGS)
@pytest.mark.parametrize("shape", [(3, 4), (0, 2), (2, 0)])
def test_round_trips(ring, shape):
    m = specimen(ring, *shape)
    for other in (
        Matrix(m.tolist(), ring, shape=shape),
        Matrix(m.to_numpy(), ring),
        Matrix(m.to_numpy(object), ring),
        Matrix(m),
        pickle.loads(pickle.dumps(m)),
        copy.deepcopy(m),
    ):
        assert other is not m and other == m and other.ring == m.ring
    assert [list(row) for row in m] == m.tolist()


@pytest.mark.parametrize("ring", ALL_RINGS)
def test_assignment_over_every_ring(ring):
    m = specimen(ring)
    table, other = m.tolist(), m.copy()
    other[0, 0] = m[2, 3]
    other[1] = m[2]
    other[2, ::-1] = m[:1, :]
    assert other.tolist() == [[table[2][3], *table[0][1:]], table[2], table[0][::-1]]
    assert m.tolist() == table


def indices(size):
    one = st.integers(-size, size - 1)
    return (
        one | st.slices(size) | st.lists(one, max_size=4, unique_by=lambda i: i % size)
    )


@settings(max_examples=5 * settings().max_examples)
@given(st.data(), indices(4), indices(5))
def test_indexing_is_that_of_numpy(data, rows, cols):
    array = np.arange(20).reshape(4, 5).astype(object)
    m = Matrix(array)
    place = np.ix_(np.arange(4)[rows].reshape(-1), np.arange(5)[cols].reshape(-1))
    shape = array[place].shape
    table = data.draw(tables(integers, *shape))
    if isinstance(rows, int) and isinstance(cols, int):
        assert m[rows, cols] == array[rows, cols]
        m[rows, cols] = table[0][0]
    else:
        assert m[rows, cols].shape == shape
        assert m[rows, cols].tolist() == array[place].tolist()
        m[rows, cols] = Matrix(table, shape=shape)
    array[place] = np.array(table, dtype=object).reshape(shape)
    assert m.tolist() == array.tolist()


def test_assignment_from_itself_and_from_other_things():
    m = Matrix([[1, 2], [3, 4]])
    m[::-1] = m
    assert m.tolist() == [[3, 4], [1, 2]]
    m[:, ::-1] = m
    m[np.int64(0), :] = np.array([7, 8])
    m[:, 1] = [0, 9]
    assert m.tolist() == [[7, 0], [2, 9]]
    m[:] = Matrix([[2, 4], [6, 8]]) / 2
    assert (m.ring, m.tolist()) == ("Z", [[1, 2], [3, 4]])


@pytest.mark.parametrize(
    ("key", "value", "exception"),
    [
        ((2, 0), 1, IndexError),
        ((0, -3), 1, IndexError),
        ((0, 0, 0), 1, IndexError),
        (([0, 2], 0), 1, IndexError),
        ((0.0, 0), 1, TypeError),
        (([True, False], 0), 1, TypeError),
        ((np.array([True, False]), 0), 1, TypeError),
        ((0, 0), Fraction(1, 2), ValueError),
        ((0, 0), 0.5, ValueError),
        ((0, 0), "x", ValueError),
        (0, [1, 2, 3], ValueError),
        (slice(None), [[1, 2]], ValueError),
        (slice(None), Matrix([[1, 2], [3, 5]]) / 2, ValueError),
        (slice(None), em.identity(2, "Z/7"), ValueError),
    ],
)
def test_refused_assignments_change_nothing(key, value, exception):
    m = Matrix([[1, 2], [3, 4]])
    with pytest.raises(exception):
        m[key] = value
    assert (m.ring, m.tolist()) == ("Z", [[1, 2], [3, 4]])


@pytest.mark.parametrize(
    ("source", "ring", "exception", "words"),
    [
        ([[1, 2], [3]], None, ValueError, "row 1 has 1"),
        ([1, 2], None, TypeError, "list of rows"),
        (7, None, TypeError, "int"),
        ([[None]], None, TypeError, "NoneType"),
        ([[1j]], None, TypeError, "complex"),
        ([[0.5]], None, ValueError, "0.5 is not an integer"),
        ([[1e23]], None, ValueError, "may have been rounded"),
        ([[0.1]], "Q", ValueError, "0.1 is not an integer"),
        ([[float("nan")]], "Z/7", ValueError, "nan"),
        ([[[0.5, 1]]], "Z[x]", ValueError, "0.5"),
        ([[Fraction(1, 2)]], "Z", ValueError, "1/2|fraction|integer"),
        ([[Fraction(1, 2)]], "Z/6", ValueError, "Z/6"),
        ([[[1, 2]]], None, ValueError, "Z\\[x\\]"),
        ([[[1, 2]]], "Z", ValueError, "polynomial"),
        ([["x", "y"]], None, ValueError, "different rings"),
        ([["1, 2"]], None, ValueError, "one entry"),
        ([[200]], "GF(256)", ValueError, "elements='digits'"),
        ([[200, [1]]], "GF(256)", ValueError, "elements='digits'"),
        ([[1e300]], "f32", ValueError, "range"),
        ({(0, 0): 1}, None, ValueError, "shape"),
    ],
)
def test_refused_sources(source, ring, exception, words):
    with pytest.raises(exception, match=words):
        Matrix(source, ring)


def test_the_smallest_ring():
    assert Matrix([[1, 2.0]]).ring == Matrix([]).ring == "Z"
    assert Matrix([[1, Fraction(1)]]).ring == Matrix([["1/2", 1]]).ring == "Q"
    assert Matrix([["t", Fraction(1, 2)]]).ring == "Q[t]"
    assert Matrix(range(6), shape=(2, 3)) == Matrix(range(i, i + 3) for i in (0, 3))


def test_integers_over_an_extension_field():
    digits = Matrix([[200, [0, 1]]], "GF(256)", elements="digits")
    assert digits == Matrix([["a^7+a^6+a^3", "a"]], "GF(256)")
    assert Matrix([[201]], "GF(256)", elements="integers").tolist() == [[[1]]]


def test_stacking():
    a, half = Matrix([[1, 2]]), Matrix([[1, 3]]) / 2
    assert a.stack(half, a).tolist() == [[1, 2], [0.5, 1.5], [1, 2]]
    assert a.augment(em.zeros(1, 0), a).tolist() == [[1, 2, 1, 2]]


@pytest.mark.parametrize("ring", ALL_RINGS)
def test_a_small_repr_evaluates_to_the_matrix(ring):
    for shape in (2, 3), (0, 3):
        m = em.random(*shape, ring, bits=20, length=3, seed=1)
        m = m / 3 if m.ring.base == "Q" else m
        again = eval(repr(m))
        assert again == m and again.ring == m.ring


def test_a_large_repr_is_short():
    wide = Matrix([[3**200000, -(10**100)]])
    assert repr(wide) == "Matrix([[<316993 bits>, -100000<89 digits>000000]])"
    long = em.random(30, 30, "Z/7[x]", length=500, seed=1)
    for m in em.zeros(10**6, 10**6), long, em.identity(20, "Z/(10^5000)"):
        assert len(repr(m)) < 2500 and len(m._repr_latex_()) < 2500
        assert f"shape={m.shape}" in repr(m)


def test_latex():
    assert Matrix([["x^10/2", -3]])._repr_latex_() == (
        r"$\displaystyle \begin{pmatrix} \frac{1}{2} x^{10} & -3 \end{pmatrix}"
        r"\quad \verb|over Q[x]|$"
    )
