"""NumPy's arrays and DLPack: exact in both directions, or an error."""

from fractions import Fraction

import numpy as np
import pytest

import exactmat as em
from exactmat import Matrix

TYPES = [
    f"{order}{kind}{size}" for order in "<>" for kind in "iu" for size in (1, 2, 4, 8)
]


def views(array):
    yield from (array, array.T, array[::-1, ::2], np.asfortranarray(array), array[:0])
    yield np.broadcast_to(array[0], (3, array.shape[1]))
    record = np.zeros(array.shape, [("pad", "u1"), ("value", array.dtype)])
    record["value"] = array
    yield record["value"]


@pytest.mark.parametrize("dtype", TYPES)
def test_every_type_order_and_stride(dtype):
    low, high = np.iinfo(dtype).min, np.iinfo(dtype).max
    array = np.array([[low, high, 0, 1], [high - 1, 5, low + 1, 100]], dtype)
    for view in views(array):
        table = view.tolist()
        assert Matrix(view).tolist() == table
        for n in 2, 251, 2**61 - 1:
            assert Matrix(view, f"Z/{n}").tolist() == [
                [x % n for x in r] for r in table
            ]
        back = Matrix(view).to_numpy(dtype)
        assert (back.dtype, back.shape, back.tolist()) == (
            view.dtype,
            view.shape,
            table,
        )
    for outside in low - 1, high + 1:
        with pytest.raises(OverflowError, match="does not fit"):
            Matrix([[0, outside]]).to_numpy(dtype)


def test_other_types():
    assert Matrix(np.eye(2, dtype=bool)) == em.identity(2)
    objects = np.array([[2**100, Fraction(1, 3), np.uint64(2**64 - 1)]], dtype=object)
    assert Matrix(objects).tolist() == [[2**100, Fraction(1, 3), 2**64 - 1]]
    assert Matrix([np.arange(2), np.arange(2)]).tolist() == [[0, 1], [0, 1]]
    assert np.int64(3) * em.identity(1) == em.identity(1) * np.uint8(3) == Matrix([[3]])
    assert np.asarray(Matrix([[1, 2]])).tolist() == [[1, 2]]
    for bad in np.eye(2, dtype=complex), np.zeros((1, 1), "m8[ns]"):
        with pytest.raises(TypeError, match="an entry cannot"):
            Matrix(bad)
    with pytest.raises(ValueError, match="masked"):
        Matrix(np.ma.masked_equal(np.eye(2), 0))
    with pytest.raises(ValueError, match="two axes"):
        Matrix(np.zeros((2, 2, 2), int))


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64, np.longdouble])
def test_floats_are_whole_or_refused(dtype):
    assert Matrix(np.array([[-3, 2047]], dtype)).tolist() == [[-3, 2047]]
    assert Matrix(np.array([[0.5]], dtype), "f64").tolist() == [[0.5]]
    for bad in 0.5, np.inf, np.nan, dtype(1) + np.finfo(dtype).eps:
        with pytest.raises(ValueError, match="not an integer"):
            Matrix(np.array([[1, bad]], dtype))


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64, np.longdouble])
def test_floats_that_may_be_rounded_are_refused(dtype):
    limit = dtype(2) ** dtype(np.finfo(dtype).nmant + 1)
    assert Matrix(np.array([[1 - limit]], dtype))[0, 0] == 1 - int(limit)
    assert Matrix(np.array([[-limit]], dtype), "f64")[0, 0] == -int(limit)
    with pytest.raises(ValueError, match="may have been rounded"):
        Matrix(np.array([[1, -limit]], dtype))


def test_exports_never_round():
    assert Matrix([[2**53, Fraction(1, 4)]]).to_numpy(float).tolist() == [[2**53, 0.25]]
    for entry, dtype in [
        (2**53 + 1, float),
        (2**24 + 1, np.float32),
        (10**400, float),
        (Fraction(1, 3), float),
        (Fraction(1, 2), int),
        (2, bool),
    ]:
        with pytest.raises(ValueError):
            Matrix([[entry]]).to_numpy(dtype)
    with pytest.raises(OverflowError):
        Matrix([[0.1]], "f64").to_numpy(np.float32)


def test_default_types():
    types = {
        "Z": "int64",
        "Z/7": "int64",
        "Q": object,
        "i32": "int32",
        "f32": "float32",
    }
    for ring, dtype in types.items():
        assert em.identity(2, ring).to_numpy().dtype == dtype


def test_coefficients_and_digits():
    array = np.arange(24).reshape(3, 2, 4).transpose(2, 0, 1)[:, :, ::-1] + 1
    m = Matrix(array, "Z[x]")
    assert m.tolist() == m.to_numpy().tolist() == array.tolist()
    numbers = np.array([[200, 2]], np.uint8)
    m = Matrix(numbers, "GF(256)", elements="digits")
    assert m.tolist() == [[[0, 0, 0, 1, 0, 0, 1, 1], [0, 1]]]
    assert m.to_numpy(np.uint8, elements="digits").tolist() == [[200, 2]]
    with pytest.raises(ValueError, match="ambiguous"):
        Matrix(numbers, "GF(256)")
    wide = Matrix([[2**99 + 5]], "GF(2)[x]/(x^128+x^7+x^2+x+1)", elements="digits")
    assert wide.to_numpy(elements="digits").tolist() == [[2**99 + 5]]


class Tensor:
    """Speaks only DLPack. Off the host, it gives up its entries only as a copy there."""

    def __init__(self, array, device):
        self.array, self.device = array, device

    def __dlpack_device__(self):
        return self.device

    def __dlpack__(self, **options):
        assert self.device == (1, 0) or options["dl_device"] == (1, 0)
        return self.array.__dlpack__(**options)


@pytest.mark.parametrize("device", [(1, 0), (2, 0)], ids=["host", "mock of a GPU"])
def test_dlpack(device):
    array = np.arange(6, dtype=np.int16).reshape(2, 3).T
    m = Matrix(Tensor(array, device), "Z/5")
    assert m.tolist() == np.from_dlpack(m).tolist() == (array % 5).tolist()
    with pytest.raises(BufferError):
        np.from_dlpack(Matrix([[2**64]]))


@pytest.mark.parametrize("package", ["torch", "cupy"])
def test_dlpack_from_a_real_gpu(package):
    module = pytest.importorskip(package)
    if not module.cuda.is_available():
        pytest.skip(f"{package} finds no GPU")
    array = np.array([[-(2**63), 2**63 - 1, 0], [5, -7, 2**53 + 1]])
    options = {"device": "cuda"} if package == "torch" else {}
    there = module.asarray(array, **options)
    assert Matrix(there).tolist() == array.tolist()
    assert Matrix(there.T, "Z/5").tolist() == (array.T % 5).tolist()


def test_a_mask_is_no_list_of_indices():
    with pytest.raises(TypeError, match="not bool"):
        em.identity(2)[np.array([True, False])]
