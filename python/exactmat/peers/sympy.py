"""SymPy's Matrix and DomainMatrix, with numbers or polynomials in one symbol."""

from __future__ import annotations

from fractions import Fraction
from typing import TYPE_CHECKING, Any

import sympy
from sympy.polys.domains.modularinteger import ModularInteger
from sympy.polys.matrices import DomainMatrix

from exactmat import entries, sources
from exactmat.errors import UndefinedError, UnsupportedError
from exactmat.ring import Ring, polynomials, residues

if TYPE_CHECKING:
    from exactmat.matrix import Matrix
    from exactmat.sources import Request


def _ring(domain: Any) -> Ring:
    if domain.is_ZZ or domain.is_QQ:
        return Ring("Z" if domain.is_ZZ else "Q")
    if domain.is_FiniteField:
        return residues(int(domain.mod))
    if domain.is_PolynomialRing and len(domain.symbols) == 1:
        return polynomials(_ring(domain.domain), str(domain.symbols[0]))
    raise UnsupportedError(f"exactmat has no ring like SymPy's {domain}")


def _float(value: Any) -> int | float:
    """A Float may have more digits than Python's, so it is not rounded to a whole one."""
    exact = sympy.Rational(value)
    if not exact.is_Integer and float(value).is_integer():
        raise UndefinedError(f"the float {value} is not an integer")
    is_exact = exact.is_Integer and abs(exact) < 2**value._prec
    return int(exact) if is_exact else float(value)


def element(value: Any) -> tuple[Ring | None, Any] | None:
    if isinstance(value, ModularInteger):
        return residues(int(value.mod)), int(value)
    if isinstance(value, sympy.Rational):
        return None, value.p if value.q == 1 else Fraction(value.p, value.q)
    if isinstance(value, sympy.Float):
        return None, _float(value)
    if not isinstance(value, (sympy.Expr, sympy.Poly)):
        return None
    symbols = value.gens if isinstance(value, sympy.Poly) else tuple(value.free_symbols)
    polynomial = value.as_poly(*symbols) if len(symbols) == 1 else None
    if polynomial is None:
        raise ValueError(
            f"{value} is no rational number, nor a polynomial in one symbol"
        )
    ring = polynomials(_ring(polynomial.domain), str(symbols[0]))
    return ring, polynomial.all_coeffs()[::-1]


def matrix(source: Any, request: Request) -> Matrix | None:
    if isinstance(source, DomainMatrix):
        request = request.over(_ring(source.domain))
        places = source.to_dok().items()
        values = {place: source.domain.to_sympy(x) for place, x in places}
        return sources.from_coordinates(values, source.shape, request)
    if not isinstance(source, sympy.MatrixBase):
        return None
    if isinstance(source, (sympy.SparseMatrix, sympy.ImmutableSparseMatrix)):
        return sources.from_coordinates(source.todok(), source.shape, request)
    return sources.from_entries(source.flat(), source.shape, request)


def _expression(entry: Any, ring: Ring) -> Any:
    if not ring.variable:
        return entry
    x = sympy.Symbol(ring.variable)
    return sympy.Add(*(_expression(c, ring.base) * x**k for k, c in enumerate(entry)))


def export(m: Matrix) -> Any:
    ring = m.ring
    if m.is_sparse():
        places = {place: _expression(x, ring) for place, x in m.todict().items()}
        return sympy.SparseMatrix(*m.shape, places)
    return sympy.Matrix(*m.shape, [_expression(x, ring) for x in entries.flatten(m)])
