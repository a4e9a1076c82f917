"""The operators, and the other methods that need no division."""

from __future__ import annotations

import operator
from array import array
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, SupportsIndex

from exactmat import _core, entries, making, sources
from exactmat.base import Base
from exactmat.entries import Entry
from exactmat.errors import SingularError
from exactmat.ring import Ring, residues, with_fractions

if TYPE_CHECKING:
    from exactmat.matrix import Matrix


def _words(moduli: Sequence[int], count: int) -> bytes:
    words = array("Q", moduli)
    if len(words) != count:
        raise ValueError(f"{count} members need as many moduli, not {len(words)}")
    return words.tobytes()


class Arithmetic(Base):
    __slots__ = ()

    # NumPy then leaves `numpy.int64(3) * a` to us, and does not make an array of a.
    __array_ufunc__ = None

    def __add__(self, other: Matrix) -> Matrix:
        if not isinstance(other, Base):
            return NotImplemented
        return _core.mat_add(self, other)

    def __sub__(self, other: Matrix) -> Matrix:
        if not isinstance(other, Base):
            return NotImplemented
        return _core.mat_sub(self, other)

    def __neg__(self) -> Matrix:
        return _core.mat_neg(self)

    def __pos__(self) -> Matrix:
        return self.copy()

    def __matmul__(self, other: Matrix) -> Matrix:
        """The product. The operands share a ring, except that Z mixes with Q.

        >>> a = em.Matrix([[1, 2], [3, 4]])
        >>> a @ a.inv() == em.identity(2)
        True
        """
        if isinstance(other, Base):
            return _core.mat_mul(self, other)
        if hasattr(other, "__array__"):  # whose own refusal would speak of ufuncs
            raise TypeError("a product needs two matrices: write a @ em.Matrix(array)")
        return NotImplemented

    def _scalar(self, value: Any) -> Matrix:
        """The 1 x 1 matrix of a factor. A fraction takes us from Z to Q."""
        if sources.is_matrix(value):
            raise TypeError("the product of two matrices is a @ b")
        ring = with_fractions(self.ring) if sources.is_fraction(value) else self.ring
        request = sources.Request(self.context, ring, elements="integers")
        return sources.from_entries([value], (1, 1), request)

    def _times(self, scalar: Matrix) -> Matrix:
        same = scalar.ring == self.ring
        return _core.mat_kron(scalar, self if same else self.change_ring(scalar.ring))

    def __mul__(self, factor: Entry) -> Matrix:
        """The multiple by anything that could be an entry.

        >>> (em.Matrix([[1, 2]]) * Fraction(1, 2)).tolist()
        [[Fraction(1, 2), Fraction(1, 1)]]
        >>> em.Matrix([[1, "x"]]) * "x - 1"
        Matrix([['x - 1', 'x^2 - x']], ring='Z[x]')
        """
        if type(factor) is int:
            return _core.mat_scale(factor, self)
        if type(factor) is float and not self.ring.is_exact:
            return _core.mat_scale_double(factor, self)
        return self._times(self._scalar(factor))

    __rmul__ = __mul__

    def __truediv__(self, divisor: Entry) -> Matrix:
        """The multiple by the inverse of an entry. Over Z it is over Q.

        >>> (em.Matrix([[1, 2]], ring="Z/7") / 2).tolist()
        [[4, 1]]
        """
        scalar = self._scalar(divisor)
        ring = with_fractions(scalar.ring)
        try:
            # A constant has an inverse even in a ring that has no linear algebra.
            inverse = scalar.change_ring(
                ring if scalar.length() > 1 else ring.base
            ).inv()
        except SingularError:
            raise SingularError(f"the divisor has no inverse in {ring:.100}") from None
        return self._times(inverse.change_ring(ring))

    def __pow__(self, exponent: SupportsIndex, modulus: int | None = None) -> Matrix:
        """A power of a square matrix. A negative one starts from the inverse.

        >>> step = em.Matrix([[1, 1], [1, 0]])
        >>> (step**100)[0, 1]
        354224848179261915075
        >>> pow(step, 10**18, 97)
        Matrix([[55, 40],
                [40, 15]], ring='Z/97')
        """
        if not hasattr(exponent, "__index__"):
            return NotImplemented
        if modulus is None:
            return _core.mat_pow(self, operator.index(exponent))
        if self.ring not in ("Z", "Q"):
            raise ValueError(f"a modulus is for Z and Q, not for {self.ring:.100}")
        return _core.mat_pow(
            self.change_ring(residues(modulus)), operator.index(exponent)
        )

    def __eq__(self, other: object) -> bool:
        """Whether shapes, rings and entries are the same. Z and Q count as one ring."""
        if not isinstance(other, Base):
            return NotImplemented
        rings = {self._ring_name, other._ring_name}
        if self._shape != other._shape or (len(rings) > 1 and rings != {"Z", "Q"}):
            return False
        if other._context is not self._context:
            other = sources.operand(other, self, other.ring)
        return _core.mat_equal(self, other)

    def copy(self) -> Matrix:
        """A matrix with the same entries, which assignments to this one leave alone."""
        return _core.mat_get_block(self, 0, 0, *self._shape)

    def change_ring(self, ring: str) -> Matrix:
        """The matrix over another ring. Residues are first lifted to 0..n-1.

        >>> em.Matrix([[-1, 9]]).change_ring("Z/7").change_ring("Z").tolist()
        [[6, 2]]
        """
        target = Ring(ring)
        return _core.mat_change_ring(entries.as_constants(self, target), target._handle)

    def clear_denominators(self) -> tuple[Matrix, int]:
        """d A, whose coefficients are integers, and the least such positive d.

        >>> em.Matrix([[Fraction(1, 2), Fraction(2, 3)]]).clear_denominators()
        (Matrix([[3, 4]]), 6)
        """
        return _core.mat_clear_denominators(self)

    def transpose(self) -> Matrix:
        """The transpose, which is also the attribute T.

        >>> em.Matrix([[1, 2]]).T.tolist()
        [[1], [2]]
        """
        return _core.mat_transpose(self)

    @property
    def T(self) -> Matrix:
        """The transpose."""
        return _core.mat_transpose(self)

    def stack(self, *others: Matrix) -> Matrix:
        """This matrix, with the others below it."""
        return making.stack(self, *others)

    def augment(self, *others: Matrix) -> Matrix:
        """This matrix, with the others to its right."""
        return making.augment(self, *others)

    def trace(self) -> Entry:
        """The sum of the diagonal.

        >>> em.Matrix([[1, 2], [3, 4]]).trace()
        5
        """
        return entries.get(_core.mat_trace(self), 0, 0)

    def kron(self, other: Matrix) -> Matrix:
        """The Kronecker product: each entry is replaced by its multiple of `other`.

        >>> em.Matrix([[1, 10]]).kron(em.Matrix([[2, 3]])).tolist()
        [[2, 3, 20, 30]]
        """
        return _core.mat_kron(self, other)

    def gram(self) -> Matrix:
        """A.T @ A, the inner products of the columns, in about half the work.

        >>> em.Matrix([[3], [4]]).gram().tolist()
        [[25]]
        """
        return _core.mat_gram(self)

    def _factors(self, a: Matrix, b: Matrix) -> tuple[Matrix, Matrix]:
        """The library would take a matrix over Z to Q, but ours keep their rings."""
        if self.ring == "Z" and "Q" in (a.ring, b.ring):
            raise ValueError("a matrix over Z cannot take a product over Q in place")
        return a, b

    def addmul(self, a: Matrix, b: Matrix) -> None:
        """Adds a @ b to this matrix in place, for about the cost of the product.

        >>> c = em.Matrix([[100]])
        >>> c.addmul(em.Matrix([[1, 2]]), em.Matrix([[3], [4]]))
        >>> c
        Matrix([[111]])
        """
        _core.mat_addmul(self, *self._factors(a, b))

    def submul(self, a: Matrix, b: Matrix) -> None:
        """Subtracts a @ b from this matrix in place."""
        _core.mat_submul(self, *self._factors(a, b))

    def prepare(self) -> None:
        """Says that this will be a factor of many products, as in a Krylov sequence.

        It is then converted for the hardware only once. That takes memory until the
        matrix changes, and never changes a result.
        """
        _core.mat_prepare(self)

    def verify(self, b: Matrix, product: Matrix) -> bool:
        """Whether A @ b == product, by Freivalds' test, which is far quicker.

        >>> a = em.Matrix([[1, 2], [3, 4]])
        >>> a.verify(a, a @ a), a.verify(a, a)
        (True, False)

        False is certain. True is wrong with probability below 2^-64.
        """
        return _core.mat_verify(self, b, product)

    def mul_batch(
        self, other: Matrix, count: int, *, moduli: Sequence[int] | None = None
    ) -> Matrix:
        """The products of `count` pairs of matrices, which lie one below the other.

        >>> a = em.Matrix([[1, 2], [3, 4]])
        >>> a.mul_batch(em.Matrix([[1], [1], [0], [5]]), 2).tolist()
        [[3], [20]]

        Over Z, `moduli` may give a modulus below 2^64 for each pair.
        """
        if moduli is None:
            return _core.mat_mul_batch(self, other, count)
        return _core.mat_mul_batch_mod(self, other, _words(moduli, count), count)

    def det_batch(
        self, count: int, *, moduli: Sequence[int] | None = None
    ) -> list[Entry]:
        """The determinants of `count` square matrices, which lie one below the other.

        >>> em.Matrix([[1, 2], [3, 4], [0, 1], [1, 0]]).det_batch(2)
        [-2, -1]
        >>> em.Matrix([[1, 2], [3, 4]]).det_batch(3, moduli=[5, 7, 11])
        [3, 5, 9]

        Over Z, `moduli` may give a modulus below 2^64 for each. One square matrix then
        stands for all.
        """
        if moduli is None:
            return entries.flatten(_core.mat_det_batch(self, count))
        return entries.flatten(
            _core.mat_det_batch_mod(self, _words(moduli, count), count)
        )
