#!/bin/sh
# The command against PARI/GP and fplll themselves: it reads what they print, and they what it does.

# shellcheck source=tests/harness/command.sh
. "$(dirname "$0")/harness/command.sh"

in_gp() {
    echo "$1" | gp -q -f -D colors=no
}

gp_agrees() {
    holds "GP finds that $1" test "$(in_gp "print($1)")" = 1
}

if command -v gp >/dev/null; then
    for matrix in 'matrix(4, 3, i, j, (-7)^(20 * i + j))' 'Mat(-5)' 'Mat([1, -2])' \
        'Mat([1, -2]~)' '[;]' 'matrix(0, 3)'; do
        for printed in "print($matrix)" "$matrix"; do
            in_gp "$printed" >a
            exits 0 convert a -o b.gp
            gp_agrees "read(\"b.gp\") === $matrix"
        done
    done

    matrix='matrix(3, 3, i, j, Mod(5, 2^89 - 1)^(100 * i + j^2))'
    for printed in "print($matrix)" "$matrix"; do
        in_gp "$printed" >a
        exits 0 pow a 1000 -o b.gp
        gp_agrees "read(\"b.gp\") === lift($matrix^1000)"
    done

    polynomials='matrix(3, 3, i, j, (i - j) * (-7 * x + i)^(5 * j) - x)'
    for matrix in "$polynomials" "$polynomials * Mod(1, 2^64)" "Mod($polynomials, x^4 - 1)" \
        "Mod($polynomials * Mod(1, 2), x^8 + x^4 + x^3 + x + 1)" 'Mat(-x)'; do
        for printed in "print($matrix)" "$matrix"; do
            in_gp "$printed" >a
            exits 0 pow a 3 -o b.gp --check
            gp_agrees "read(\"b.gp\") == liftall(($matrix)^3)"
        done
    done
    in_gp "print($polynomials)" >a
    prints "$(cat a)" convert a
else
    skip 'PARI/GP, for lack of gp'
fi

if command -v fplll >/dev/null; then
    exits 0 random 5 7 --bits 90 --seed 1 -o basis.fplll
    fplll -of b basis.fplll >reduced
    fplll -of u basis.fplll >transform
    prints yes verify transform basis.fplll reduced
else
    skip 'fplll, for lack of it'
fi

finish
