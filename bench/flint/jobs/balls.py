"""arb_mat_mul or arb_mat_solve at n = 1024 and 256 bits, in python-flint."""

import random
import sys
import time

from flint import arb_mat, ctx, fmpz_mat

SIDE = 1024
ctx.prec = 256

random.seed(1)
a, b = (
    arb_mat(
        fmpz_mat(SIDE, SIDE, [random.getrandbits(ctx.prec) for _ in range(SIDE**2)])
    )
    for _ in range(2)
)
start = time.perf_counter()
c = a.solve(b) if sys.argv[1] == "solve" else a * b
print(f"the call took {time.perf_counter() - start:.2f} s", file=sys.stderr)
print(c.trace())
