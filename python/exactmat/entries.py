"""Moves entries, as Python's own numbers, into a matrix and out of it.

An entry is an int, a Fraction or a float. Over a ring with a variable it is a list of
those, the constant first, and over GF(p^k)[x] a list of such lists. The entries of a
matrix are one flat list, row after row.
"""

from __future__ import annotations

import numbers
from array import array
from fractions import Fraction
from itertools import chain
from typing import TYPE_CHECKING, Any, Literal

from exactmat import _core
from exactmat.errors import UndefinedError
from exactmat.ring import Ring, maps_into, polynomials

if TYPE_CHECKING:
    from exactmat.base import Base
    from exactmat.context import Context
    from exactmat.matrix import Matrix

# The type of an entry depends on the ring, which a type checker cannot know.
Entry = Any
Shape = tuple[int, int]
Memory = bytes | int  # or its address
Elements = Literal["digits", "integers"] | None


def new(shape: Shape, ring: Ring, context: Context) -> Matrix:
    return _core.mat_new(context, ring._handle, *shape)


def element_flags(elements: Elements) -> int:
    flags = {None: 0, "digits": _core.READ_DIGITS, "integers": _core.READ_INTEGERS}
    if elements not in flags:
        raise ValueError(f"elements is 'digits' or 'integers', not {elements!r}")
    return flags[elements]


def may_be_numbered(ring: Ring) -> bool:
    """Whether an integer could stand for its digits in base p, as over GF(p^k)."""
    return ring.degree > 1 and ring.modulus > 1


def read_integers(integers: Matrix, ring: Ring, elements: Elements) -> Matrix:
    """Takes a matrix over Z to the ring. Over GF(p^k), `elements` says how."""
    return _core.mat_read_as(integers, ring._handle, element_flags(elements))


def as_constants(m: Base, ring: Ring) -> Base:
    """Gives a field the letter that it has in GF(p^k)[x], lest its own be read as x."""
    is_field = m.ring.degree and ring.inner_degree and maps_into(m.ring, ring)
    return _core.mat_change_ring(m, ring.base._handle) if is_field else m


# ---- In ----


def require_unrounded(number: Any, bits: int) -> None:
    """From 2^bits on, a float of so many bits is whole whatever it was rounded from."""
    if abs(number) >= 2**bits:
        raise UndefinedError(
            f"the float {number} is not below 2^{bits}, so it may have been rounded: "
            "give an integer"
        )


def _exact(number: Any) -> Any:
    if not isinstance(number, float):
        return number
    if not number.is_integer():
        raise UndefinedError(
            f"the float {number} is not an integer: give a Fraction, or ring='f64'"
        )
    require_unrounded(number, 53)
    return int(number)


def _terms(fractions: list[Any]) -> list[int]:
    return [term for x in fractions for term in (x.numerator, x.denominator)]


def _fill_floats(m: Matrix, values: list[Any], length: int) -> None:
    layout = (8, length, m.shape[1] * length, length, 1, True)
    _core.mat_import_floats(m, array("d", values).tobytes(), layout)


def _from_numbers(
    values: list[Any], kinds: set[type], m: Matrix, elements: Elements
) -> Matrix:
    ring, cols = m.ring, m.shape[1]
    if float in kinds and not ring.is_exact:
        if ring.variable:
            return _from_polynomials(values, m, elements)
        _fill_floats(m, values, 1)
    elif float in kinds:
        values = list(map(_exact, values))
        return _from_numbers(values, set(map(type, values)), m, elements)
    elif may_be_numbered(ring):
        rational = new(m.shape, Ring("Q" if Fraction in kinds else "Z"), m.context)
        return read_integers(
            _from_numbers(values, kinds, rational, None), ring, elements
        )
    elif Fraction in kinds:
        _core.mat_import_mpq(m, _terms(values), cols)
    else:
        _core.mat_import_coeffs_mpz(m, values, cols, 1)
    return m


def _as_lists(values: list[Any], m: Matrix, elements: Elements) -> list[list[Any]]:
    """Spells out the entries that are given as plain numbers."""
    if not may_be_numbered(m.ring):
        return [x if isinstance(x, list) else [x] for x in values]
    plain = [x for x in values if not isinstance(x, list)]
    row = new((1, len(plain)), m.ring, m.context)
    read = iter(flatten(_from_numbers(plain, set(map(type, plain)), row, elements)))
    return [x if isinstance(x, list) else next(read) for x in values]


def _over_extension(values: list[Any], m: Matrix, elements: Elements) -> Matrix:
    """Over GF(p^k)[x], each coefficient is read as an entry over the field."""
    lists = [x if isinstance(x, list) else [x] for x in values]
    length = max(map(len, lists), default=0)
    if not length:
        return m
    stack = [x[k] if k < len(x) else 0 for k in range(length) for x in lists]
    rows, cols = m.shape
    kinds, shape = set(map(type, stack)), (length * rows, cols)
    batch = build(stack, kinds, shape, m.ring.base, m.context, elements)
    return _core.mat_from_coefficients(batch, m.ring._handle, length)


def _from_polynomials(values: list[Any], m: Matrix, elements: Elements) -> Matrix:
    ring, cols = m.ring, m.shape[1]
    if not ring.variable:
        raise ValueError(f"an entry over {ring:.100} is a number, not a polynomial")
    lists = _as_lists(values, m, elements)
    length = max(map(len, lists))
    if not ring.is_exact:
        if length > ring.degree:
            raise ValueError(f"an entry over {ring} has {ring.degree} coefficients")
        length = ring.degree

    kinds = set(map(type, chain.from_iterable(lists)))
    if list in kinds:
        raise ValueError(f"the coefficients of an entry over {ring:.100} are numbers")
    if ring.is_exact and Fraction in kinds:
        rational = new(m.shape, polynomials("Q", ring.variable), m.context)
        for index, entry in enumerate(lists):
            for power in reversed(range(len(entry))):
                terms = _terms([_exact(entry[power])])
                _core.mat_set_coeff_mpq(rational, *divmod(index, cols), power, terms)
        return _core.mat_change_ring(rational, ring._handle)

    padded = list(chain.from_iterable(x + [0] * (length - len(x)) for x in lists))
    if ring.is_exact:
        integers = list(map(_exact, padded)) if float in kinds else padded
        _core.mat_import_coeffs_mpz(m, integers, cols, length)
    else:
        _fill_floats(m, padded, length)
    return m


def build(
    values: list[Entry],
    kinds: set[type],
    shape: Shape,
    ring: Ring,
    context: Context,
    elements: Elements = None,
) -> Matrix:
    """The matrix of these entries, whose types are `kinds`."""
    if len(values) != shape[0] * shape[1]:
        raise ValueError(f"{len(values)} entries do not fill {shape[0]} x {shape[1]}")
    m = new(shape, ring, context)
    if ring.inner_degree:
        return _over_extension(values, m, elements)
    if list in kinds:
        return _from_polynomials(values, m, elements)
    return _from_numbers(values, kinds, m, elements)


def place(values: Matrix, rows: Memory, cols: Memory, shape: Shape) -> Matrix:
    """The matrix that has a row of values at two lists of 64-bit indices."""
    m = new(shape, values.ring, values.context)
    _core.mat_import_coordinates(m, rows, cols, values)
    return m


# ---- Out ----


@numbers.Rational.register
class _LowestTerms:
    """Fraction takes the terms of any Rational as they are, which spares it a gcd."""

    __slots__ = ("denominator", "numerator")

    def __init__(self, numerator: int, denominator: int) -> None:
        self.numerator = numerator
        self.denominator = denominator


def _fractions(terms: list[int]) -> list[Fraction]:
    reduced: Any = map(_LowestTerms, terms[::2], terms[1::2])
    return list(map(Fraction, reduced))


def coefficients(m: Matrix, length: int) -> list[Any]:
    """`length` of them for each entry."""
    ring, (rows, cols) = m.ring, m.shape
    count = rows * cols * length
    if not ring.is_exact:
        data = bytearray(8 * count)
        _core.mat_export_floats(data, (8, length, cols * length, length, 1, True), m)
        return memoryview(data).cast("d").tolist()
    if ring == "Q":
        return _fractions(_core.mat_export_mpq(count, cols, m))
    if ring.base == "Q":
        terms = [
            _core.mat_get_coeff_mpq(1, m, *divmod(index, cols), power)
            for index in range(rows * cols)
            for power in range(length)
        ]
        return _fractions(list(chain.from_iterable(terms)))
    return _core.mat_export_coeffs_mpz(count, cols, length, m)


def _trimmed(polynomial: list[Any]) -> list[Any]:
    while polynomial and not polynomial[-1]:
        polynomial.pop()
    return polynomial


def flatten(m: Matrix) -> list[Entry]:
    """All entries. The list of a polynomial ends with its leading coefficient."""
    ring, (rows, cols) = m.ring, m.shape
    if not ring.variable:
        return coefficients(m, 1)
    length = m.length() if ring.is_exact else ring.degree
    found = coefficients(m, length * (ring.inner_degree or 1))
    if k := ring.inner_degree:
        found = [_trimmed(found[i : i + k]) for i in range(0, len(found), k)]
    return [_trimmed(found[i * length : (i + 1) * length]) for i in range(rows * cols)]


def coordinates(m: Base) -> tuple[memoryview, memoryview, Matrix]:
    """The rows and the columns of the nonzero entries, and a row of their values."""
    # Another thread could add entries to m between these two calls, but not to a copy.
    m = _core.mat_get_block(m, 0, 0, *m.shape)
    rows, cols = (bytearray(8 * _core.mat_nonzeros(m)) for _ in range(2))
    values = _core.mat_export_coordinates(rows, cols, m)
    return memoryview(rows).cast("q"), memoryview(cols).cast("q"), values


def get(m: Base, row: int, col: int) -> Entry:
    ring = m.ring
    if ring.variable or ring == "Q" or not ring.is_exact:
        return flatten(_core.mat_get_block(m, row, col, 1, 1))[0]
    return _core.mat_get_mpz(m, row, col)
