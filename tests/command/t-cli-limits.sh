#!/bin/sh
# Small inputs that ask for much: each is done in little memory, or is refused at once.
# shellcheck source=tests/harness/command.sh
. "$(dirname "$0")/../harness/command.sh"
export EXACTMAT_DEVICE=cpu EXACTMAT_THREADS=1
export OPENBLAS_NUM_THREADS=1 # FLINT may bring it, and its threads reserve much address space

# The system's limit also binds what the cap does not count. A sanitizer cannot start under it.
# shellcheck disable=SC3045 # every shell in use has -v
if (ulimit -v 250000 && "$exactmat" --version) >/dev/null 2>&1; then
    ulimit -v 250000
else
    skip "the limit on the address space: the command cannot start under it"
fi

# ---- Powers. The trace of a weighted 3-cycle is 0 at every power of two. ----
cycle() {
    echo "[0, 1, 0; 0, 0, 1; $1, 0, 0]" >a.gp
}
for weight in 2 -2 1/2 3/2; do
    cycle $weight
    refuses 2 'too large: entries would have 2\^32 bits' pow a.gp 2^60
done
cycle x
refuses 2 'too large: a column would have 2\^40' pow a.gp 2^60 --ring 'Z/7[x]'
refuses 2 'too large: entries would have 2\^32 bits' pow a.gp 2^60 --ring 'Z[x]/(x^2-x-1)'
prints '0,1,0\n0,0,1\nx,0,0' pow a.gp '12*2^60+1' --ring 'Z[x]/(x^2+1)' --to csv
cycle -1
prints '[0, 1, 0; 0, 0, 1; -1, 0, 0]' pow a.gp '6*2^600+1'
echo "[1, 1/3, 0; 0, 1, 1$(printf '%0300d' 0); 0, 0, 1]" >a.gp
exits 0 pow a.gp 2^100 --check
for entry in 'x + 1' 'x - 1' 'x^3 - x'; do
    echo "Mat($entry)" >a.gp
    refuses 3 'out of memory: at least [0-9]+T is needed' pow a.gp 10^9
done

# ---- A modulus of the largest degree ----
f='x^16777216 + x + 1'
echo "Mat(Mod(x + 1, $f))" >a.gp
for g in "$f" 'x^16777216 + 3*x - 1'; do
    prints 'x^3+x^2+x+1' pow a.gp 3 --ring "Z/2[x]/($g)" --to csv --check
done
exits 0 mul a.gp a.gp -o b.exm
prints 'x^2+1' convert b.exm --ring "Z/2[x]/($f)" --to csv
refuses 2 'cannot be read over' convert b.exm --ring 'Z[x]/(x^16777216 + 1)'

# ---- Fractions. With one denominator, this row would take 1.8 GB. ----
seq 100000 | sed 's|^1$|1|; t; s|^|1/|' >column.csv
paste -s -d , column.csv >row.csv
prints 1 rank row.csv
exits 0 rref row.csv -o got.csv
holds "the row is its own echelon form" cmp -s got.csv row.csv
exits 0 lu row.csv --part U -o got.csv
holds "and its own U" cmp -s got.csv row.csv
head -n 20000 column.csv >short.csv
paste -s -d , short.csv >short-row.csv
exits 0 mul short-row.csv short.csv -o sum.csv
head -n 3000 column.csv >shorter.csv # FLINT's own product does take one denominator
paste -s -d , shorter.csv >shorter-row.csv
exits 0 mul shorter-row.csv shorter.csv --check -o got.csv
exits 0 verify short-row.csv short.csv sum.csv
exits 0 gram short.csv -o got.csv
holds "the Gram product is the same sum" cmp -s got.csv sum.csv
exits 0 mul row.csv column.csv -o sum.csv
exits 1 verify short-row.csv short.csv sum.csv
refuses 3 'the memory cap of 300M is too small' hilbert 3000 --ring Q --memory 300M

# ---- Checks of matrices without entries ----
echo '549755813887 0' >tall
echo '0 549755813887' >wide
for ring in Z Q Z/7; do
    prints 0 rank tall --from flint --ring $ring --check
    prints 0 rank wide --from flint --ring $ring --check
    exits 0 solve tall tall --from flint --ring $ring --check
    exits 0 nullspace tall --from flint --ring $ring --check
done
for ring in Z Q f64 'Z/7[x]/(x^2+1)'; do
    exits 0 mul wide tall --from flint --ring "$ring" --check
    exits 0 transpose tall --from flint --ring "$ring" --check -o got.exm
    exits 0 add tall tall --from flint --ring "$ring" --check -o got.exm
done
echo '10000000 0' >tall
echo '0 10000000' >wide
exits 3 mul tall wide --from flint --ring Z --check -o unchecked.exm
says 'too large for .* to check'
says 'written, but it was not checked'
prints 0 trace unchecked.exm

# ---- Checks of sparse matrices. With --explain, any work would have said more. ----
printf '10000000 10000000 M\n1 2 3\n0 0 0\n' >huge.sms
prints 1 rank huge.sms --ring Z/7
refuses 3 'too large for .* to check, which takes it in dense form' \
    rank huge.sms --ring Z/7 --check --explain
printf '600 600 M\n1 2 3\n600 1 -1\n0 0 0\n' >large.sms
for ring in Z Q Z/7; do
    exits 0 transpose large.sms --ring $ring --check --memory 1M -o got.mtx
    says 'check passed'
done
finish
