#!/bin/sh
# The command over GF(q): its verbs, the meaning of an integer, and rows of digits.

# shellcheck source=tests/harness/command.sh
. "$(dirname "$0")/../harness/command.sh"

# ---- Every verb, against the peer

for ring in 'GF(4)' 'GF(3^5)' 'GF(2^70)' 'GF(2^127-1)[i]/(i^2+1)'; do
    exits 0 random 4 6 --ring "$ring" --seed 1 -o wide.exm
    exits 0 transpose wide.exm -o tall.exm
    exits 0 mul wide.exm tall.exm -o square.exm --check
    for job in 'det square.exm' 'rank wide.exm' 'rref wide.exm' 'nullspace wide.exm' 'lu tall.exm' \
        'nullspace tall.exm --left' 'solve wide.exm square.exm' 'cholesky square.exm'; do
        # shellcheck disable=SC2086
        exits 0 $job --check --to pari
        says 'check passed'
    done
done

echo '[a, 1; 1, a]' >a.gp
prints 'a' det a.gp --ring 'GF(4)'
prints 'Mod(Mod([1, a + 1; a + 1, 1], 2), a^2+a+1)' inv a.gp --ring 'GF(4)' --check
prints 'Mod(Mod([1, a + 1; a + 1, 1], 2), a^2+a+1)' pow a.gp -1 --ring 'GF(4)' --check
refuses 1 'not a field: its modulus has the factor \(a\+1\)' rank a.gp --ring 'GF(2)[a]/(a^2+1)'
echo '[1, 0; 0, 1]' >one.gp
for ring in Z/6 'Z/2[x]/(x^2+1)' 'Z/6[x]/(x^2+1)'; do
    for verb in rank rref minpoly lu cholesky; do
        refuses 1 'is not a field' $verb one.gp --ring "$ring"
    done
    exits 1 rank one.gp --ring "$ring" --check
    says 'nothing to check'
done
refuses 2 'Conway polynomial.*not known' det a.gp --ring 'GF(2^128)'

# ---- Other systems' letters

echo '[z^3, 1]' >z.gp
prints 'a+1,1' convert z.gp --ring 'GF(8)' --to csv
printf '[$.1^3 1]\n[0 $.1^6]\n' >magma.txt
prints 'a+1,1\n0,a^2+1' convert magma.txt --ring 'GF(8)' --to csv

# ---- Integers

printf '200,1\n2,3\n' >bytes.csv
for ring in 'GF(256)' 'Z/2[x]/(x^8+x^4+x^3+x+1)'; do
    refuses 2 '200.* is ambiguous.*--elements digits' convert bytes.csv --ring "$ring"
    prints '0,1\n0,1' convert bytes.csv --ring "$ring" --elements integers
    prints '200,1\n2,3' convert bytes.csv --ring "$ring" --elements digits --check
done
prints '0,1\n0,1' convert bytes.csv --ring 'Z/2[x]/(x^8+1)'
echo '[-3, 2, -1]' >small.gp
prints '0,2,2' convert small.gp --ring 'GF(9)' --to csv
refuses 2 'not the number of an element' convert small.gp --ring 'GF(9)' --elements digits
refuses 2 'not the number of an element' convert bytes.csv --ring 'GF(128)' --elements digits
refuses 2 'must be digits or integers' convert bytes.csv --elements bytes
echo '[a, 3]' >mixed.gp
refuses 2 '3 is ambiguous' convert mixed.gp --ring 'GF(9)'
refuses 2 'beside polynomials' convert mixed.gp --ring 'GF(9)' --elements digits

# The products of FIPS 197, section 4.2: {57} {83} = {c1} and {57} {13} = {fe}.
echo 87 >left.csv
echo 131,19 >right.csv
prints '193,254' mul left.csv right.csv --ring 'Z/2[x]/(x^8+x^4+x^3+x+1)' --elements digits
holds 'it says nothing' test ! -s stderr
prints '2' det a.gp --ring 'GF(4)' --elements digits

# Even the shortest lines of digits may be rows.
printf '11\n10\n' >short.txt
refuses 2 'may be one number' rank short.txt --ring 'GF(2)'
prints 2 rank short.txt --ring 'GF(2)' --elements digits
prints 1 rank short.txt --ring 'GF(2)' --elements integers

# Binary files, and a file that takes its ring from another.
exits 0 random 2 2 --ring 'GF(256)' --seed 1 -o field.exm
for file in bytes.npy bytes.exm; do
    exits 0 convert bytes.csv -o $file
    refuses 2 ambiguous convert $file --ring 'GF(256)' --to csv
    prints '200,1\n2,3' convert $file --ring 'GF(256)' --elements digits --to csv
done
exits 2 mul bytes.exm field.exm -o product.exm
says ambiguous
exits 0 convert bytes.csv --ring 'GF(256)' --elements digits -o elements.exm
prints 'a^7+a^6+a^3,1\na,a+1' convert elements.exm --to csv
prints '0,0\n0,0' sub bytes.csv elements.exm --elements digits

# ---- Rows of digits

printf '1011\n0110\n' >rows.txt
prints '1,0,1,1\n0,1,1,0' convert rows.txt --ring 'GF(2)'
prints '1\n0' convert rows.txt --ring 'GF(2)' --from csv
refuses 2 'may be one number' convert rows.txt --ring 'GF(11)'
printf '013\n320\n' >rows.txt
prints '0,1,a+1\na+1,a,0' convert rows.txt --ring 'GF(4)'
refuses 2 'may be one number' convert rows.txt --ring 'GF(3)'
printf 'Generator matrix over GF(3):\n1021\n1102\n' >rows.txt
refuses 2 'may be one number' convert rows.txt
prints '1,0,2,1\n1,1,0,2' convert rows.txt --elements digits --to csv
prints '1\n1' convert rows.txt --elements integers --to csv
printf '10\n12\n' >column.txt
prints '3\n5' convert column.txt --ring 'GF(7)' --elements integers

finish
