"""Linear algebra: elimination, polynomials of a matrix, and lattices."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, Literal, overload

from exactmat import _core, entries, sources
from exactmat.base import Base
from exactmat.entries import Entry
from exactmat.polynomial import Shift, packed_shift
from exactmat.ring import Ring, require_map

if TYPE_CHECKING:
    from exactmat.factors import Factors
    from exactmat.matrix import Matrix


class Algebra(Base):
    __slots__ = ()

    # ---- Elimination ----

    def det(self) -> Entry:
        """The determinant.

        >>> em.Matrix([[1, 2], [3, 4]]).det()
        -2
        """
        return entries.get(_core.mat_det(self), 0, 0)

    def rank(self) -> int:
        """The rank.

        >>> em.Matrix([[1, 2], [3, 4]], ring="GF(2)").rank()
        1
        """
        return _core.mat_rank(self)

    def inv(self) -> Matrix:
        """The inverse, which over Z is over Q. If there is none: ZeroDivisionError.

        >>> em.Matrix([[1, 2], [3, 4]]).inv()
        Matrix([[   -2,      1],
                ['3/2', '-1/2']], ring='Q')
        """
        return _core.mat_inv(self)

    def solve(self, b: Matrix, *, integer: bool = False) -> Matrix:
        """An X with A @ X == b, for A of any shape and rank.

        >>> a, b = em.Matrix([[2, 3]]), em.Matrix([[1]])
        >>> a.solve(b).tolist()
        [[Fraction(1, 2)], [Fraction(0, 1)]]
        >>> a.solve(b, integer=True).tolist()
        [[2], [-1]]

        Over Z it is over Q, unless `integer` asks for integers. A system without a
        solution is a ValueError.
        """
        return (_core.mat_solve_integer if integer else _core.mat_solve)(self, b)

    def solve_jacobi(self, b: Matrix, tolerance: float, steps: int = 10000) -> Matrix:
        """Over floats: iterates until |b - A @ X| <= tolerance |b| in each column.

        >>> a = em.Matrix([[4, 1], [1, 3]], ring="f64")
        >>> round(a.solve_jacobi(em.Matrix([[5], [4]], ring="f64"), 1e-12)[0, 0], 9)
        1.0
        """
        return _core.mat_solve_jacobi(self, b, tolerance, steps)[0]

    def rref(self) -> Matrix:
        """The reduced row echelon form, which over Z is over Q.

        >>> em.Matrix([[0, 2, 4], [0, 1, 2]], ring="Z/7").rref().tolist()
        [[0, 1, 2], [0, 0, 0]]
        """
        return _core.mat_rref(self)[0]

    def pivots(self) -> list[int]:
        """The columns of the pivots in the echelon form.

        >>> em.Matrix([[0, 2, 4], [0, 1, 3]]).pivots()
        [1, 2]
        """
        cols = bytearray(8 * min(self._shape))
        count = _core.mat_pivots(cols, self)
        return memoryview(cols).cast("Q")[:count].tolist()

    def nullspace(
        self, *, left: bool = False, lattice: bool = False, shift: Shift = None
    ) -> Matrix:
        """A basis of the x with A x = 0, as columns; with `left`, of y A = 0, as rows.

        >>> a = em.Matrix([[2, 1, 1]])
        >>> a.nullspace().T.tolist()
        [[-1, 2, 0], [-1, 0, 2]]
        >>> a.nullspace(lattice=True).T.tolist()
        [[1, 0, -2], [0, 1, -1]]

        Over Z it is a basis over Q, unless `lattice` asks for one of all the integer
        vectors. Over R[x] it is in Popov form, for the `shift` if one is given.
        """
        if not lattice and shift is None:
            return (_core.mat_left_nullspace if left else _core.mat_nullspace)(self)
        if left:
            return _core.mat_transpose(self).nullspace(lattice=lattice, shift=shift).T
        if shift is None:
            return _core.mat_nullspace_lattice(self)
        if lattice:
            raise ValueError("a lattice is over Z, and a shift is for polynomials")
        return _core.mat_nullspace_shifted(self, packed_shift(shift, self._shape[1]))

    def lu(self) -> Factors:
        """The factors of A = P L U Q, which also solve for any right-hand side.

        >>> a = em.Matrix([[0, 2], [3, 4]], ring="GF(7)")
        >>> p, l, u, q = a.lu()
        >>> p @ l @ u @ q == a
        True
        """
        return _core.mat_lu(self)._named("PLUQ")

    def cholesky(self) -> Factors:
        """For symmetric A, the factors of P A P.T = L D L.T. Over floats, P = D = 1.

        >>> em.Matrix([[1, 2], [2, 1]], ring="GF(7)").cholesky().D.tolist()
        [[1, 0], [0, 4]]
        """
        return _core.mat_cholesky(self)._named("PLD")

    # ---- Polynomials of a matrix ----

    def charpoly(self) -> list[Entry]:
        """The coefficients of det(x I - A), the constant first.

        >>> em.Matrix([[1, 2], [3, 4]]).charpoly()
        [-2, -5, 1]
        """
        return entries.flatten(_core.mat_charpoly(self))

    def minpoly(self) -> list[Entry]:
        """The coefficients of the monic f of least degree with f(A) = 0.

        >>> (3 * em.identity(5)).minpoly()
        [-3, 1]
        """
        return entries.flatten(_core.mat_minpoly(self))

    def evaluate(self, f: Any) -> Matrix:
        """f(A), for the list of f's coefficients, the constant first.

        >>> a = em.Matrix([[1, 2], [3, 4]])
        >>> a.evaluate(a.charpoly()).is_zero()
        True
        >>> a.evaluate("x^2 - 5*x - 2").is_zero()
        True

        If the ring has no variable, f may also be a text or another package's polynomial.
        """
        ring = None if self.ring == "Z" else self.ring
        if sources.is_row(f):
            values = list(f)
        elif self.ring.variable:
            raise TypeError(f"over {self.ring:.100}, give f as a list of coefficients")
        else:
            entry = sources.from_entries([f], (1, 1), sources.Request(self.context))
            if entry.ring.modulus or entry.ring.degree:
                require_map(
                    entry.ring if entry.ring.degree else entry.ring.base, self.ring
                )
            value = entries.get(entry, 0, 0)
            values = value if isinstance(value, list) else [value]
        request = sources.Request(self.context, ring)
        row = sources.from_entries(values, (1, len(values)), request)
        return _core.mat_evaluate(row, self)

    # ---- Lattices and normal forms ----

    @overload
    def hermite(self, *, transform: Literal[False] = False) -> Matrix: ...
    @overload
    def hermite(self, *, transform: Literal[True]) -> tuple[Matrix, Matrix]: ...
    def hermite(self, *, transform: bool = False) -> Any:
        """The Hermite form H of the rows, or over Z/n the Howell form.

        >>> a = em.Matrix([[1, 2], [3, 4]])
        >>> a.hermite().tolist()
        [[1, 0], [0, 2]]

        With `transform`, it returns H and a matrix U with H == U @ A.
        """
        h, u = _core.mat_hermite(transform, self)
        return (h, u) if transform else h

    @overload
    def smith(self, *, transform: Literal[False] = False) -> list[int]: ...
    @overload
    def smith(
        self, *, transform: Literal[True]
    ) -> tuple[list[int], Matrix, Matrix]: ...
    def smith(self, *, transform: bool = False) -> Any:
        """The invariant factors. Each divides the next, so zeros come last.

        >>> a = em.Matrix([[2, 4], [6, 8]])
        >>> a.smith()
        [2, 4]
        >>> factors, u, v = a.smith(transform=True)
        >>> (u @ a @ v).tolist()
        [[2, 0], [0, 4]]
        """
        d, u, v = _core.mat_smith(transform, transform, self)
        return (entries.flatten(d), u, v) if transform else entries.flatten(d)

    def cokernel(self, *, left: bool = False) -> list[int]:
        """The orders of the cyclic summands of Z^m / A Z^n, with a 0 for each Z.

        >>> em.Matrix([[2, 0], [0, 3], [0, 0]]).cokernel()
        [6, 0]

        The columns are the relations, or with `left` the rows.
        """
        relations = _core.mat_transpose(self) if left else self
        return entries.flatten(_core.mat_cokernel(relations))

    def saturate(self) -> Matrix:
        """The Hermite basis of the integer vectors in the rational span of the rows.

        >>> em.Matrix([[2, 4, 6]]).saturate().tolist()
        [[1, 2, 3]]
        """
        return _core.mat_saturate(self)


def homology(maps: Iterable[Matrix], *, left: bool = False) -> list[Any]:
    """H0 to Hk, unreduced, for the boundary maps D1 to Dk with D1 @ D2 == 0 and so on.

    >>> plane = [em.Matrix([[0]]), em.Matrix([[2]])]  # the real projective one
    >>> em.homology(plane)
    [[0], [2], []]
    >>> em.homology(d.change_ring("GF(2)") for d in plane)
    [1, 1, 1]

    Over Z, a group is the list of the orders of its cyclic summands, with a 0 for each Z.
    Over a field it is a dimension. With `left`, the maps act on rows.
    """
    given = () if isinstance(maps, Base) else tuple(maps)
    if not given or not all(isinstance(d, Base) for d in given):
        raise TypeError("expected a list of one or more matrices")
    given = tuple(d.T for d in given) if left else given
    groups = tuple(
        entries.new((0, 0), Ring("Z"), given[0].context) for _ in range(len(given) + 1)
    )
    _core.mat_homology(groups, given, len(given))
    if all(d.ring == "Z" for d in given):
        return [entries.flatten(group) for group in groups]
    return [group.shape[1] for group in groups]
