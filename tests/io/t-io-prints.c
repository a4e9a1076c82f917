/* What each system prints, and what must be refused although it looks much the same. The texts are
 * as the systems printed them, but for those of Oscar, Magma, Maple and Mathematica, which follow
 * their manuals. */
#include <stdlib.h>
#include <string.h>

#include "harness/files.h"

#define OCTAVE "# Created by Octave 7.3.0\n# name: A\n# type: "
#define POLYMAKE(type, data) \
    "{\"data\":" data        \
    ",\"_ns\":{\"polymake\":[\"https://polymake.org\",\"4.6\"]},\"_type\":\"common::" type "\"}"
#define MRDI(data, space, refs)                                                                    \
    "{\"_ns\":{\"Oscar\":[\"https://github.com/oscar-system/Oscar.jl\",\"1.0.0\"]},\n \"_type\": " \
    "{\"name\":\"MatElem\",\"params\":\"5c1e\"},\"data\":" data ",\"_refs\":{\"5c1e\":" space refs \
    "}}"
#define SPACE(ring, rows, cols)                                                           \
    "{\"_type\":{\"name\":\"MatSpace\",\"params\":" ring "},\"data\":{\"ncols\":\"" #cols \
    "\",\"nrows\":\"" #rows "\"}}"

static const char square[] = "[1, -2; 3, 4]", wide[] = "[1, 0, -3; 0, 5, 0]",
                  halves[] = "[1/2, -2; 3, -4/5]", quadratics[] = "[x^2 + 1, -x; 2*x, -3]";

/* ---- What is read ---------------------------------------------------------------------------- */

static const struct {
    const char *format, *text, *pari, *ring;
    bool given; /* the caller names that ring */
} readable[] = {
    {"pari", "(12:01) gp > m^2\n%1 = \n[1 -2]\n\n[3 4]\n\n(12:01) gp > ", square, .ring = "Z"},
    {"latex", "\\pmatrix{\n 1 mod 7&5 mod 7\\cr\n }", "[1, 5]", .ring = "Z/7"},

    /* Cut at a margin. */
    {"pari", "[1000, -2000; 3000, 4\n000]", "[1000, -2000; 3000, 4000]", .ring = "Z"},
    {"pari", "%1 = \n[100000 2000000000000\n00]\n\n[3 4]\n", "[10^5, 2*10^14; 3, 4]", .ring = "Z"},
    {"pari", "%1 = \n[100000 2000000000000\n 3 4]\n", "[10^5, 2*10^12, 3, 4]", .ring = "Z"},
    {"pari", "[Mod(1, 1000003) Mod(\n20, 1000003)]", "[1, 20]", .ring = "Z/1000003"},

    /* Cut within an entry, as another row or the type shows; and between two. */
    {"macaulay2", "| 10000000 5\n| 2        6\n------------\n7 |\n8 |\n", "[10^7, 5, 7; 2, 6, 8]",
     .ring = "Z"},
    {"macaulay2", "| 1000000000\n| 2\n------------\n20 1 |\n   3 |\n", "[10^11 + 20, 1; 2, 3]",
     .ring = "Z"},
    {"macaulay2",
     "o1 = | 1000000000\n     ------------\n     20 1 |\n\n     1     2\no1 : Matrix ZZ <-- ZZ\n",
     "[10^11 + 20, 1]", .ring = "Z"},
    {"macaulay2",
     "o1 = | 1000000000\n     ------------\n     20 1 |\n\n     1     3\no1 : Matrix ZZ <-- ZZ\n",
     "[10^9, 20, 1]", .ring = "Z"},
    {"macaulay2", "| 100000x2-\n------------\n20000x 1 |\n", "[10^5*x^2 - 20000*x, 1]",
     .ring = "Z[x]"},

    {"oscar", "matrix(ZZ, [1 -2; 3 4])", square, .ring = "Z"},
    {"oscar", "julia> m = matrix(QQ, [1//2 -2\n   3 -4//5]);", halves, .ring = "Q"},
    {"oscar", "ZZ[1 -2; 3 4]", square, .ring = "Z"},
    {"oscar", "GF(7)[1 -2]", "[1, 5]", .ring = "Z/7"},
    {"oscar", "R, x = polynomial_ring(ZZ, \"x\")\nR[x^2+1 -x; 2x -3]", quadratics, .ring = "Z[x]"},
    {"oscar", "S, _ = residue_ring(ZZ, 8)\nA = matrix(S, [1 -2; 3 4])", square, .ring = "Z/8"},
    {"oscar", "K[1 -2; 3 4]", square, "Z/5", true},
    {"oscar", "[1//2      -2]\n[   3   -4//5]\n", halves, .ring = "Q"},
    {"oscar", "2\u00D72 Matrix{Rational{Int64}}:\n 1//2  -2//1\n 3//1  -4//5\n", halves,
     .ring = "Q"},
    {"oscar", "0 by 3 empty matrix\n", "matrix(0,3)", .ring = "Z"},
    {"oscar",
     MRDI("[[\"1//2\",\"-2\"],[\"3\",\"-4//5\"]]", SPACE("{\"_type\":\"QQField\"}", 2, 2), ""),
     halves, .ring = "Q"},
    {"oscar", MRDI("[]", SPACE("{\"_type\":\"ZZRing\"}", 0, 3), ""), "matrix(0,3)", .ring = "Z"},
    {"oscar",
     MRDI("[[\"1\",\"6\"]]", SPACE("{\"_type\":\"Nemo.zzModRing\",\"data\":\"8\"}", 1, 2), ""),
     "[1, 6]", .ring = "Z/8"},
    {"oscar",
     MRDI(
         "[[\"1\",\"6\"]]",
         "{\"_type\":\"MatSpace\",\"data\":{\"base_ring\":\"f3\",\"ncols\":\"2\",\"nrows\":\"1\"}}",
         ",\"f3\":{\"_type\":\"FqField\",\"data\":\"7\"}"),
     "[1, 6]", .ring = "Z/7"},
    {"oscar",
     MRDI("[[[[\"0\",\"1\"],[\"2\",\"-3\"]],[]]]", SPACE("\"f3\"", 1, 2),
          ",\"f3\":{\"_type\":{\"name\":\"PolyRing\",\"params\":{\"_type\":\"ZZRing\"}},\"data\":{"
          "\"symbols\":[\"t\"]}}"),
     "[1 - 3*t^2, 0]", .ring = "Z[t]"},

    {"macaulay2", "o6 = matrix {{x^2+1, -x}, {2*x, -3}}", quadratics, .ring = "Z[x]"},
    {"macaulay2", "R = ZZ/101[x] -- the ring\nm = matrix(R, {{1, -2}, {3, 4}});", square,
     .ring = "Z/101[x]"},
    {"macaulay2", "map((ZZ/7)^2,(ZZ/7)^2,{{1, -2}, {3, -3}})", square, .ring = "Z/7"},
    {"macaulay2", "map(R^2,R^{{-2}, {-1}},{{x^2+1, -x}, {2*x, -3}})", quadratics, "Z[x]", true},
    {"macaulay2", "map(ZZ^2,ZZ^3,{(0,0) => 1, (1,1) => 5, (0,2) => -3})", wide, .ring = "Z"},
    {"macaulay2", "map(QQ^1,QQ^2,0)", "[0, 0]", .ring = "Q"},
    {"macaulay2", "| x2+1 -x |\n| 2x   -3 |\n", quadratics, .ring = "Z[x]"},
    {"macaulay2",
     "o2 = | 1 -2 |\n     | 3 4  |\n\n              2        2\no2 : Matrix QQ  <--- QQ\n", square,
     .ring = "Q"},
    {"macaulay2",
     "o3 = | 1 -2 |\n     | 3 -3 |\n\n             ZZ 2       ZZ 2\no3 : Matrix (--)  <--- (--)\n  "
     "            7          7\n",
     square, .ring = "Z/7"},
    {"macaulay2",
     "o9 = | 1 -2 |\n\n                  1            2\no9 : Matrix (GF 7)  <--- (GF 7)\n",
     "[1, 5]", .ring = "Z/7"},
    {"macaulay2",
     "i4 : R=ZZ/101[x]\n\no9 = {-2}  | x2+1 -x |\n     {-12} | 2x   -3 |\n\n             2       "
     "2\no9 : Matrix R  <--- R\n",
     quadratics, .ring = "Z/101[x]"},
    {"macaulay2",
     "o1 = | 1 -3 |\n\n             ZZ[] 1       ZZ[] 2\no1 : Matrix (----)  <--- (----)\n         "
     "      8            8\n",
     "[1, 5]", "Z/8", true},
    {"macaulay2",
     "o1 = | 1 0\n     | 0 5\n     ----------\n     -3 |\n     0  |\n\no1 : MutableMatrix", wide,
     .ring = "Z"},
    {"macaulay2", "| 1 0 -3\n| 0 5 0 \n----------\n|\n|\n", wide, .ring = "Z"},
    {"macaulay2", "o6 = 0\n\n              1        2\no6 : Matrix ZZ  <--- ZZ\n", "[0, 0]",
     .ring = "Z"},

    {"macaulay2", "o1 = matrix {{1, -2000\n     000},\n     {3, 4}}\n", "[1, -2000000; 3, 4]",
     .ring = "Z"},
    {"macaulay2",
     "i1 : entries m\n\no1 = {{1, -2000\n     ----------\n     000},\n     ----------\n     {3, "
     "4}}\n\no1 : List\n",
     "[1, -2000000; 3, 4]", .ring = "Z"},

    {"singular", "(a2-1),(a),\n2,     (-a+1)\n", "[a^2 - 1, a; 2, 1 - a]", "GF(27)", true},
    {"singular", "m[1,1]=(a-1)\nm[1,2]=1\n", "[a - 1, 1]", "GF(9)", true},
    {"singular", "x2+1,-x,\n2x,  -3 \n", quadratics, .ring = "Z[x]"},
    {"singular", "> print(m);\n1/2,-2,\n3,  -4/5\n> ", halves, .ring = "Q"},
    {"singular", "1,0,\n  -3,\n0,5,\n  0\n", wide, .ring = "Z"},
    {"singular", "100, 2,\n  3,40\n", "[100, 2; 3, 40]", .ring = "Z"},
    {"singular", "1,\n-2 \n", "[1; -2]", .ring = "Z"},
    {"singular", "t3,t12,\n1, 0\n", "[t^3, t^12; 1, 0]", "Z[t]", true},
    {"singular", "_[1,1]=x2+1\n_[1,2]=-x\n_[2,1]=2x\n_[2,2]=-3\n", quadratics, .ring = "Z[x]"},
    {"singular", "matrix(ideal(1,0,-3,0,5,0),2,3)", wide, .ring = "Z"},
    {"singular", "intmat(intvec(1,0,-3,0,5,0 ),2,3)", wide, .ring = "Z"},
    {"singular", "bigintmat(bigintvec([ [ 1, -2 ], [ 3, 4 ] ] ),2,2)", square, .ring = "Z"},
    {"singular", "ring r = 7,(x,y),dp; matrix m[2][2] = 1,-2,\n 3,4;", square, .ring = "Z/7"},
    {"singular", "ring r = 5,x,dp;\nring s = 0,x,lp;\nmatrix m[1][2];", "[0, 0]", .ring = "Q"},
    {"singular", "ring r = (integer,8),x,dp;\nqring q = std(x2+1);\nmatrix m[1][2] = x3,x;",
     "[-x, x]", .ring = "Z/8[x]/(x^2+1)"},

    {"gap", "  1  . 10\n  .  5  .\n", "[1, 0, 10; 0, 5, 0]", .ring = "Z"},
    {"gap", "gap> Display(m);\n . 1\n 1 1\ngap> ", "[0, 1; 1, 1]", "Z/2", true},
    {"gap", "z = Z(4)\n z^1   . z^2\n   1 z^1 z^1\n", "[a, 0, a + 1; 1, a, a]", .ring = "GF(4)"},
    {"gap", "[ [ Z(2)^0, Z(2^2)^2, 0*Z(2), Z(4) ] ]", "[1, a + 1, 0, a]", .ring = "GF(4)"},
    {"gap", "[ [ Z(2^2), Z(2^4), Z(2^2)^2 ] ]", "[a^5, a, a^10]", "GF(16)", true},
    {"gap", "[ [ Z(3^2)^7 + Z(3), Z(3^2)^4, Z(3^2)^9 ] ]", "[a + 1, 2, a]", .ring = "GF(9)"},
    {"sage", "Basis over Finite Field in w of size 2^2\n[    1 w + 1]\n[    w     0]",
     "[1, w + 1; w, 0]", .ring = "Z/2[w]/(w^2+w+1)"},
    {"gap", "[ [ Z(3,12)+2*Z(3,12)^9, Z(3), 0*Z(3) ] ]", "[2*a^9 + a, 2, 0]", .ring = "GF(3^12)"},
    {"gap", "[ [ ZmodpZObj( 3, 65537 ), ZmodpZObj(1,65537)+2*Z(65537,2) ] ]", "[3, 2*a + 1]",
     .ring = "GF(65537^2)"},
    {"gap", "z = Z( 2, 20); z2 = z^2, etc.\n1+z4+z18 .   \n1        z2  \n",
     "[a^18 + a^4 + 1, 0; 1, a^2]", .ring = "GF(2^20)"},
    {"gap", "m := [[1, -2], [3, 4]] * Z(7)^0;;", square, .ring = "Z/7"},
    {"gap", "[[1, -2], [3, 4]] * One(Integers mod 8)", square, .ring = "Z/8"},
    {"gap", "ZmodnZ matrix:\n[ [  1,  65535 ],\n  [  3,  4 ] ]\nmodulo 65537\n", square,
     .ring = "Z/65537"},
    {"gap", "<2x3-matrix over Integers:\n[[ 1, 0, -3 ]\n [ 0, 5, 0 ]\n]>\n", wide, .ring = "Z"},
    {"gap", "NewMatrix(IsPlistMatrixRep,Rationals,2,[ [ 1, -2 ], [ 3, 4 ] ])", square, .ring = "Q"},

    {"meataxe", "1 5 2 3\n102\n00\n0\n", "[1, 0, 2; 0, 0, 0]", .ring = "Z/5"},
    {"meataxe", "     6    11     2     2\n1\n9\n3\n4\n", square, .ring = "Z/11"},
    {"meataxe", "2 5 3 3\n2\n3\n1\n", "[0, 1, 0; 0, 0, 1; 1, 0, 0]", .ring = "Z/5"},
    {"meataxe", "matrix field=7 rows=2 cols=2\n15\n34\n", square, .ring = "Z/7"},
    {"meataxe", "matrix field=67 rows=2 cols=2\n1 65 3\n4\n", square, .ring = "Z/67"},
    {"meataxe", "matrix field=4 rows=1 cols=4\n0123\n", "[0, 1, a, a + 1]", .ring = "GF(4)"},
    {"meataxe", "integer matrix rows=2 cols=2\n1 -2 \n3 4 \n", square, .ring = "Z"},

    {"magma", "A := Matrix(GF(7), 2, 2, [ GF(7) | 1, 5, 3, 4 ]);", square, .ring = "Z/7"},
    {"magma", "MatrixAlgebra(GF(7, 1), 2) ! [ GF(7) | 1, 5,\n3, 4 ]", square, .ring = "Z/7"},
    {"magma", "RMatrixSpace(IntegerRing(), 2, 3) ! \\[ 1, 0, -3, 0, 5, 0 ]", wide, .ring = "Z"},
    {"magma", "SparseMatrix(Integers(), 2, 3, [<1,1,1>, <2,2,5>,\n <1, 3, -3>]);", wide,
     .ring = "Z"},
    {"magma", "SparseMatrix(IntegerRing(), 2, 3, \\[\n 2, 1,1, 3,-3,\n 1, 2,5\n])", wide,
     .ring = "Z"},
    {"magma", "> DiagonalMatrix(GF(11), 2, [2, -1]);", "[2, 0; 0, 10]", .ring = "Z/11"},
    {"magma", "Matrix with 0 rows and 3 columns", "matrix(0,3)", .ring = "Z"},
    {"magma",
     "Vector space of degree 3, dimension 2 over GF(7)\nEchelonized basis:\n(1 0 4)\n(0 5 0)\n",
     wide, .ring = "Z/7"},
    {"maple", "F := GF(5);\nP<x> := PolynomialRing(F);\nMatrix(P, [[x^2 + 1, -x], [2*x, -3]]);",
     quadratics, .ring = "Z/5[x]"},
    {"magma", "F := GF(5);\nMatrix(Integers(), [[1, -2], [3, 4]]);", square, .ring = "Z"},

    {"mathematica", "Out[2]//MatrixForm= 1   -2\n\n                    3   4\n", square,
     .ring = "Z"},
    {"mathematica", "Out[2]//MatrixForm=\n\n1 + x   -x\n\n2 x     -3\n", "[x + 1, -x; 2*x, -3]",
     .ring = "Z[x]"},
    {"mathematica", "Out[1]//MatrixForm= 1   -2\n \n>   3   4\n\nIn[2]:= ", "[1, -2, 3, 4]",
     .ring = "Z"},
    {"maple", "<1, -2;\n 3, 4\n>", square, .ring = "Z"},
    {"mathematica", "Out[5]= {{1, 12\\\n \n>    34}, \n \n>    {3, 4}}\n", "[1, 1234; 3, 4]",
     .ring = "Z"},
    {"mathematica", "SparseArray[{{1, 1} -> 1, {2, 2} -> 5, {1, 3} -> -3}]", wide, .ring = "Z"},
    {"mathematica", "SparseArray[{{1, 1} -> 1/2}, {1, 2}, 0]", "[1/2, 0]", .ring = "Q"},
    {"mathematica",
     "SparseArray[Automatic, {2, 3}, 0, {1, {{0, 2, 3}, {{1}, {3}, {2}}},\n {1, -3, 5}}]", wide,
     .ring = "Z"},
    {"mathematica", "In[1]:= DiagonalMatrix[{2, -1}]", "[2, 0; 0, -1]", .ring = "Z"},

    {"maple", "A := Matrix(<<1, 3> | <-2, 4>>);", square, .ring = "Z"},
    {"maple", "<<1 | -2>, <3 | 4>>", square, .ring = "Z"},
    {"maple", "<1, -2; 3, 4>", square, .ring = "Z"},
    {"maple", "> <1, 3 | -2, 4>:", square, .ring = "Z"},
    {"maple", "<1 | 2>", "[1, 2]", .ring = "Z"},
    {"maple", "<<1>, <2>>", "[1; 2]", .ring = "Z"},
    {"sage", "         [1    -2]\n    A := [       ]\n         [3     4]\n", square, .ring = "Z"},
    {"maple", "DomainMatrix([[1, -2], [3, 4]], (2, 2), QQ)", square, .ring = "Q"},
    {"maple", "DomainMatrix({0: {0: 1, 2: -3}, 1: {1: 5}}, (2, 3), ZZ)", wide, .ring = "Z"},
    {"maple", "DomainMatrix({}, (1, 2), QQ)", "[0, 0]", .ring = "Q"},

    {"maxima", "(%o2) matrix([1/2,-2],\n [3,-(4/5)])", halves, .ring = "Q"},
    {"maxima", "(%o3)     [ 2  - 5  1 ]", "[2, -5, 1]", .ring = "Z"},
    {"sage", "       [ 1  - 2 ]\n(%o2)  [        ]\n       [ 3   4  ]\n", square, .ring = "Z"},
    {"sage", "[ 4 x - 1   - 2 ]\n[               ]\n[   x       9 x ]", "[4*x - 1, -2; x, 9*x]",
     .ring = "Z[x]"},
    {"sage", "\u23A12\u22C5x  -2\u23A4\n\u23A2       \u23A5\n\u23A3 3   4 \u23A6\n",
     "[2*x, -2; 3, 4]", .ring = "Z[x]"},

    {"list", "GF([[1, 5],\n    [3, 4]], order=7)", square, .ring = "Z/7"},
    {"list", "GF([[1, 2, 3]], order=2^2)", "[1, a, a + 1]", .ring = "GF(4)"},
    {"list", "array([[ 1., -2.],\n       [ 3.,  4.]])", square, .ring = "Z"},
    {"list", "array([], shape=(0, 3), dtype=int64)", "matrix(0,3)", .ring = "Z"},
    {"fplll", "[[1.001e+03 1.000e+00]]", "[1001, 1]", .ring = "Z"},
    {"csv", "-7.000000000000000000e+00 0.000000000000000000e+00\n", "[-7, 0]", .ring = "Z"},
    {"csv", "1.2E1,4.5E2,1E3,1e6,1e+05,120e-1,-0.0,9007199254740991.0",
     "[12, 450, 1000, 1000000, 100000, 12, 0, 9007199254740991]", .ring = "Z"},
    {"csv", "\t0\t1\n0\t1\t-2\n1\t3\t4\n", square, .ring = "Z"},
    {"csv", "\"\";\"0\";\"1\"\n\"0\";\"1.0\";\"-2.0\"\n\"1\";\"3\";\"4\"\n", square, .ring = "Z"},
    {"csv", "\t0\n\t0\n\t7\n", "[0; 0; 7]", .ring = "Z"},
    {"csv", "F1\n1\n-2\n", "[1; -2]", .ring = "Z"},
    {"csv", ",0,1\n0,1,-2\n1,3,4\n", square, .ring = "Z"},
    {"mtx",
     "<Compressed Sparse Row sparse array of dtype 'int64'\n\twith 3 stored elements and shape (2, "
     "3)>\n  Coords\tValues\n  (0, 0)\t1\n  (0, 2)\t-3\n  (1, 1)\t5\n",
     wide, .ring = "Z"},

    {"latex",
     "\\begin{pmatrix}\n  \\frac12 & -2 \\\\[2pt] % first\n 3 & -\\dfrac{4}{5} "
     "\\\\\n\\end{pmatrix}\n",
     halves, .ring = "Q"},
    {"latex", "\\left[\\begin{matrix}x^{2} + 1 & - x\\\\2 x & -3\\end{matrix}\\right]", quadratics,
     .ring = "Z[x]"},
    {"latex",
     "$$ A^{-1} = \\left(\\!\\begin{array}{r|r}1&-2\\\\ \\hline 3&4\\end{array}\\!\\right). $$",
     square, .ring = "Z"},
    {"latex", "Key\n\\[\\begin{bmatrix} 1 \\\\ 2 \\end{bmatrix} \\pmod{26}\\]", "[1; 2]",
     .ring = "Z/26"},
    {"latex",
     "$\\left(\\!\\begin{array}{cc}\n11\\,513&-\\frac{1\\,000\\,001}{2}\n\\end{array}\\!\\right)$",
     "[11513, -1000001/2]", .ring = "Q"},
    {"latex", "\\pmatrix{\n t^2\n + 1&-\\frac{1}{2}\\*t\\cr\n 2\\*t&-3\\cr\n }\n",
     "[t^2 + 1, -t/2; 2*t, -3]", .ring = "Q[t]"},
    {"latex",
     "$$\\ifx\\endpmatrix\\undefined\\pmatrix{\\else\\begin{pmatrix}\\fi {{8\n "
     "}\\over{5}}-{{7\\,t^2}\\over{8}}&{t+1\\over 2}\\cr \n "
     "\\ifx\\endpmatrix\\undefined}\\else\\end{pmatrix}\\fi $$",
     "[8/5 - 7/8*t^2, t/2 + 1/2]", .ring = "Q[t]"},

    {"json", POLYMAKE("Matrix<Rational, NonSymmetric>", "[[\"1/2\",\"-2\"],[\"3\",\"-4/5\"]]"),
     halves, .ring = "Q"},
    {"json",
     POLYMAKE("SparseMatrix<Integer, NonSymmetric>",
              "[[\"1\",\"0\",\"-3\"],{\"1\":\"5\"},{\"cols\":3}]"),
     wide, .ring = "Z"},
    {"json", POLYMAKE("Matrix<Int, NonSymmetric>", "[{\"cols\":3}]"), "matrix(0,3)", .ring = "Z"},
    {"json", POLYMAKE("Matrix<GF2, NonSymmetric>", "[[\"1\",\"0\"]]"), "[1, 0]", .ring = "Z/2"},
    {"4ti2", "amb_space 2\ncone 2\n1 -2 3\n4\nHilbertBasis\n", square, .ring = "Z"},
    {"4ti2", "amb_space 2\nvertices 2\n1 0 -3\n0 5 0\n", wide, .ring = "Z"},
    {"4ti2", "amb_space auto\ncone [[1, -2], [3, 4]]\n", square, .ring = "Z"},
    {"alist", "3 2\n2 2\n1 2 0\n1 2\n2 0\n2 1\n0 0\n2 0\n1 2\n", "[0, 1, 0; 1, 1, 0]",
     .ring = "Z/2"},
    {"alist", "3 2\n2 2\n1 2 0\n1 2\n2\n1 2\n\n2\n1 2\n", "[0, 1, 0; 1, 1, 0]", .ring = "Z/2"},

    {"mtx", OCTAVE "sparse matrix\n# nnz: 3\n# rows: 2\n# columns: 3\n1 1 1\n2 2 5\n1 3 -3\n\n\n",
     wide, .ring = "Z"},
    {"mtx", OCTAVE "sparse matrix\n# nnz: 0\n# rows: 1\n# columns: 2\n\n\n", "[0, 0]", .ring = "Z"},
    {"mtx", OCTAVE "permutation matrix\n# size: 3\n# orient: c\n2\n3\n1\n",
     "[0, 0, 1; 1, 0, 0; 0, 1, 0]", .ring = "Z"},
    {"mtx", OCTAVE "diagonal matrix\n# rows: 2\n# columns: 3\n4\n-1\n", "[4, 0, 0; 0, -1, 0]",
     .ring = "Z"},
    {"csv", OCTAVE "int32 matrix\n# ndims: 2\n 2 3\n 1\n 0\n 0\n 5\n -3\n 0\n", wide, .ring = "Z"},
    {"csv", "W =\n\n Columns 1 and 2:\n\n  1  0\n  0  5\n\n Column 3:\n\n  -3\n   0\n\n", wide,
     .ring = "Z"},
    {"mtx",
     "A =\n\nCompressed Column Sparse (rows = 2, cols = 3, nnz = 3 [50%])\n\n  (1, 1) -> 1\n  (2, "
     "2) -> 5\n  (1, 3) -> -3\n",
     wide, .ring = "Z"},
    {"pari", "ans =\nGF(2) array.\n\nArray elements = \n\n   1   0\n", "[1, 0]", .ring = "Z/2"},
    {"pari",
     "GF(2^3) array. Primitive Polynomial = D^3+D+1 (decimal 11)\n\nArray elements = \n\n 2 7\n",
     "[a, a^2 + a + 1]", .ring = "GF(8)"},
};

static reading read_case(size_t i, const char *text, const char *format)
{
    return read_text(text, format, readable[i].given ? ring_named(readable[i].ring) : NULL);
}

static bool is_case(reading r, size_t i)
{
    const exm_ring *ring = ring_named(readable[i].ring);
    reading want = read_bytes(readable[i].pari, strlen(readable[i].pari), "want", "pari", ring);
    int equal = 0;
    return OK(want.status) && exm_ring_equal(exm_mat_ring(r.m), ring) &&
           exm_mat_equal(&equal, r.m, want.m) == EXM_OK && equal;
}

static char *with_crlf(const char *text)
{
    char *crlf = scratch(2 * strlen(text) + 1, 1), *end = crlf;
    for (; *text; text++)
        end = stpcpy(end, *text == '\n' ? "\r\n" : (char[]){*text, '\0'});
    return crlf;
}

static void reads_each_print(void)
{
    EACH (i, 3 * COUNT(readable)) {
        size_t c = i / 3;
        reading r = read_case(c, i % 3 == 1 ? with_crlf(readable[c].text) : readable[c].text,
                              i % 3 == 2 ? readable[c].format : NULL);
        if (!OK(r.status))
            continue;
        EXPECT_THAT(is_case(r, c), "read `%s`", written(r.m, "pari", EXM_OK));
        EXPECT_THAT(strcmp(exm_read_info_format(r.info), readable[c].format) == 0, "read it as %s",
                    exm_read_info_format(r.info));
    }
}

/* ---- What is refused ------------------------------------------------------------------------- */

static const struct {
    const char *text, *message;
    exm_status status; /* if not EXM_PARSE_ERROR */
} refused[] = {
    {"matrix(GF(36), [[1]])", .message = "a power of a prime"},
    {"[[Z(4)*x, 1]]", "polynomials over a field", EXM_UNSUPPORTED},
    {"Matrix(PolynomialRing(GF(2, 3)), [[1]])", "polynomials over a field", EXM_UNSUPPORTED},
    {"matrix(CyclotomicField(5), [[1]])", "CyclotomicField", EXM_UNSUPPORTED},
    {"F = GF(7)\n[1 2]\n[3 4]", .message = "seems to name a ring"},
    {"ring r = (7,a),x,dp;\nmatrix m[1][1] = 9;", .message = "seems to name a ring"},
    {"R = ZZ/7\nR = frac S\nmatrix(R, {{9}})", "name it with --ring", EXM_UNSUPPORTED},
    {"ring r = 7,x,dp;\nring s = 5,x,dp;\nsetring r;\nmatrix m[1][1] = 9;",
     .message = "seems to name a ring"},
    {"F_7\n[1 2]\n[3 4]", .message = "seems to name a ring"},
    {"char 7\n[1 2]\n[3 4]", .message = "seems to name a ring"},
    {"Lattice of rank 2 and degree 2\nBasis Denominator: 2\nBasis:\n(1 2)\n(0 3)\n",
     .message = "not the entries themselves"},
    {"Common scale factor is 1000\n[1 2]\n[3 4]", .message = "not the entries themselves"},
    {"hex\n10 20\n30 40\n50 60", .message = "not the entries themselves"},
    {"? m = [1, 2; 3, 4]\n%1 = \n[1 2]\n\n[3 4]\n", .message = "one input or output"},
    {"K[1 2; 3 4]", "name it with --ring", EXM_UNSUPPORTED},
    {MRDI("[[\"1\"]]", SPACE("{\"_type\":\"QQBarField\"}", 1, 1), ""), "QQBarField",
     EXM_UNSUPPORTED},
    {MRDI("[[\"1\"]]", SPACE("{\"_type\":\"ZZRing\"}", 2, 1), ""), .message = "rows as 2"},
    {POLYMAKE("SparseMatrix<Int, Symmetric>", "[[1],[2,3]]"), "Symmetric", EXM_UNSUPPORTED},
    {POLYMAKE("Matrix<Int>", "[[1,2],[3]]"), .message = "not as long"},
    {"{\"rows\": [[1, 2]]}", .message = "give the list of rows alone"},

    {"o5 = | 1 2 |\n\n     1     2\no5 : Matrix R  <--- R\n", "name it with --ring",
     EXM_UNSUPPORTED},
    {"o5 = | 1 2 |\n\n     2     2\no5 : Matrix ZZ  <--- ZZ\n", .message = "cut off"},
    {"| 1000000000\n------------\n2000 1 |\n", .message = "toString"},
    {"| 100000x2\n------------\n-20000x 1 |\n", .message = "toString"},
    {"| 1 2\n| 3 4\n", .message = "expected `|`"},
    {"| x2 x3 |\n", .message = "may be a power or a variable"},
    {"m[1,1]=1\nm[1,2]=2\nm[2,1]=3\n", .message = "cut off"},
    {"v[1,1],1,\n2,     3 \n", .message = "leaves out long entries"},
    {"0,1,\n  2,\n3,m[2,2],\n  4\n", .message = "leaves out long entries"},
    {"100,    1,\n  2,[2,2]\n", .message = "leaves out long entries"},
    {"       8\no2 = {{-}}\n       7\n\no2 : List", .message = "several lines"},
    {"      [ 3     ]\n(%o7) [ - - t ]\n      [ 4     ]\n", .message = "several lines"},
    {"gap> m;\n<a 3x3 matrix over GF2>\n", .message = "GAP's summary"},
    {"[ <an immutable GF2 vector of length 5> ]", .message = "GAP's summary"},
    {"< mutable compressed matrix 11x34 over GF(9) >", .message = "GAP's summary"},
    {"<2x2-matrix over Rationals>", .message = "GAP's summary"},
    {"Out[1]= SparseArray[<3>, {3, 3}]", .message = "Mathematica's summary"},
    {"[ [ Z(2,20), Z(2^2) ] ]", "generator of a subfield", EXM_UNSUPPORTED},
    {"[ [ Z(2,20), Z(2,40) ] ]", "generator of a subfield", EXM_UNSUPPORTED},
    {"GF([[\u03B1 + 2]], order=3^2)", .message = "have galois print integers"},
    {"DomainMatrix({2: {0: 1}}, (2, 2), ZZ)", .message = "outside the 2 x 2 matrix"},
    {"(x -1)\n(2 3)\n", .message = "f:1:1:"},
    {"%1 = \n[1 0 1 0 1 1 1 0 1 0 1 0 1 1 1 0 1\n1 0]\n\n[0 0 1 0 1 1 1 0 1 0 1 0 1 1 1 0 1\n1 "
     "1]\n",
     .message = "cut in two"},
    {"[12222222222222222222222222222\n22 5]", .message = "cut in two"},
    {"[122222222222222222222222222222\n2 5]", .message = "cut in two"},
    {"[100000 2000000000000\n3000000 4000000000000\n]", .message = "pari or --from fplll"},
    {"A = [10, 20, 30, 40, 50, 60, 70\n11, 21, 31, 41, 51, 61, 71];", .message = "found `11`"},
    {"matrix m[2][2] = 1, 2, 3;", .message = "there are 3 entries"},
    {"(6) (5 7)\n1 2 3 4 5 6\n", .message = "dense()"},
    {"matrix field=5 rows=1 cols=2\n17\n", .message = "order of this field"},
    {"1 5 2 3\n014\n30\n", .message = "cut off"},
    {"amb_space 2\ncone 1\n1 3\ngrading\n1 1\n", .message = "nothing after the matrix"},
    {"3 2\n2 2\n1 2 0\n1 2\n2\n1 2\n\n1\n1 2\n", .message = "disagree"},

    {"SparseArray[{{3, 1} -> 5}, {2, 2}]", .message = "outside the 2 x 2 matrix"},
    {"SparseArray[{{1, 1} -> 5}, {2, 2}, 7]", .message = "expected `]`"},
    {"SparseArray[{{0, 1} -> 5}]", .message = "there is no row 0"},
    {"{{1, \n \n      2\n>    x }}", .message = "f:4:1:"},
    {"DiagonalMatrix(GF(7), 3, [1, 2])", .message = "do not fill the diagonal"},
    {"<<1, 2>, <3, 4>>", .message = "expected `>`"},
    {"      [    1 ]\n      [ 2  - ]\n(%o1) [    3 ]\n      [      ]\n      [ 0  4 ]",
     .message = "several lines"},
    {"[      2]\n[1  3*x ]", .message = "raised exponents"},
    {"[1 2]\nB = [3 4]", .message = "nothing after the matrix"},
    {"array([[0, 0, ..., 0]])", .message = "leaves entries out"},
    {",0,1\n0,5,6\n2,7,8\n", .message = "row labels"},
    {"Columns 1 and 2\n1 2\nColumn 4\n3\n", .message = "expected columns 3 to 3"},
    {OCTAVE "sparse matrix\n# nnz: 2\n# rows: 2\n# columns: 2\n1 1 5\n", .message = "cut off"},

    {"\\frac{1}{2}\n\\begin{pmatrix} 1 \\end{pmatrix}", .message = "more than a matrix"},
    {"A = -\n\\begin{pmatrix} 1 \\end{pmatrix}", .message = "more than a matrix"},
    {"2 \\begin{pmatrix} 1 \\end{pmatrix}", .message = "f:1:3:"},
    {"\\begin{pmatrix} 1 & 2 \\end{pmatrix}^T", .message = "nothing after the matrix"},
    {"\\begin{pmatrix} 1\\,00 \\end{pmatrix}", .message = "f:1:20:"},
    {"\\begin{pmatrix} x^2\\,000 \\end{pmatrix}", .message = "f:1:22:"},
    {"\\pmatrix{ 4 mod 7\\*x\\cr }", .message = "f:1:11:"},
    {"\\pmatrix{ 1&2\\cr }^2", .message = "nothing after the matrix"},
    {"\\begin{pmatrix} 1 & \\cdots \\end{pmatrix}", .message = "leaves entries out"},
    {"[1 + x + O(x^2); -1]", .message = "`O(x^2)`; a series is written without"},
    {"[1+x+O(x^2); -1]", .message = "`O(x^2)`; a series is written without"},
    {"[1 + sin(x); -1]", .message = "found `sin(x)`"},
    {"\\begin{pmatrix} \\sqrt{2} \\end{pmatrix}", .message = "only \\frac"},

    {"[[1.23456789e+11, 1.]]", "may have lost digits", EXM_UNSUPPORTED},
    {"1.23457e6 1", "may have lost digits", EXM_UNSUPPORTED},
    {"1E+11,1", "may have lost digits", EXM_UNSUPPORTED},
    {"1.23E18,1", "may have lost digits", EXM_UNSUPPORTED},
    {"1. 5 6\n2. 7 8\n", "--ring Z if all are whole", EXM_UNSUPPORTED},
};

static void refuses_with_the_cause(void)
{
    EACH (i, COUNT(refused))
        expect_refusal(read_text(refused[i].text, NULL, NULL),
                       refused[i].status ? refused[i].status : EXM_PARSE_ERROR, refused[i].message);
    expect_refusal(read_text("[[Z(4)]]", NULL, ring_named("Z/2[a]/(a^3+a+1)")), EXM_BAD_ARGUMENT,
                   "a field of degree 2");
    expect_refusal(read_text("[[Z(9)]]", NULL, ring_named("Z/3[a]/(a^2+1)")), EXM_BAD_ARGUMENT,
                   "Conway");
}

static void settles_ambiguity_by_format_or_extension(void)
{
    static const char columns[] = "3 2\n1 4\n2 5\n3 6\n", field[] = "6 11 1 4\n1 2 3 4\n";
    reading r = read_bytes(columns, strlen(columns), "a.mat", NULL, NULL);
    EXPECT(OK(r.status) &&
           strcmp(written(r.m, exm_read_info_format(r.info), EXM_OK), columns) == 0);
    r = read_bytes("0 5\n", 4, "a.hil", NULL, NULL);
    EXPECT(OK(r.status) && exm_mat_rows(r.m) == 0 && exm_mat_cols(r.m) == 5);
    EXPECT(exm_format_of_path("a.lat") == NULL);
    r = read_text(field, "meataxe", NULL);
    EXPECT(OK(r.status) &&
           strcmp(written(r.m, "pari", EXM_OK), "Mod(Mat([1, 2, 3, 4]), 11)\n") == 0);
    expect_refusal(read_text("1,2,\n3,4\n", "csv", NULL), EXM_PARSE_ERROR, "a cell is empty");
}

/* A cut may leave the same matrix, or one that nothing in the text could tell from a whole one. But
 * a print that closes with a bracket must not give another. */
static void refuses_every_cut(void)
{
    EACH (i, COUNT(readable)) {
        const char *text = readable[i].text;
        size_t length = strlen(text);
        if (strchr(text, '\n') || !strchr(")]}>", text[length - 1]) || strchr(text, '*'))
            continue;
        EACH (size, length) {
            note(NOTE_CASE, "%.*s", (int)size, text);
            reading r = read_bytes(text, size, NULL, NULL,
                                   readable[i].given ? ring_named(readable[i].ring) : NULL);
            EXPECT(r.status != EXM_OK || is_case(r, i) || size < 2);
        }
    }
}

/* Damage may leave a valid file, but then the matrix read from it must survive a round trip. */
static void survives_damage(void)
{
    static const char marks[] = "0123456789 \n,;:|&[]{}()<>\"-.\\#%=/*^Zx";
    EACH_ROUND (round, 5000) {
        size_t c = random_between(0, COUNT(readable) - 1);
        char *text = keep(strdup(readable[c].text), free);
        for (size_t n = random_between(1, 2); n > 0; n--)
            text[random_between(0, strlen(text) - 1)] = marks[random_between(0, sizeof marks - 2)];
        reading r = read_case(c, text, NULL);
        if (r.status != EXM_OK) {
            EXPECT(strncmp(exm_last_error(), "f:", 2) == 0);
            continue;
        }
        const char *once = written(r.m, "flint", EXM_OK);
        reading again = read_text(once, NULL, NULL);
        EXPECT(OK(again.status) && strcmp(written(again.m, "flint", EXM_OK), once) == 0);
    }
}

/* ---- What is written for the systems that the tests cannot run ------------------------------- */

static void writes_each_spelling(void)
{
    static const char *const cases[][4] = {
        {"Q", halves, "oscar", "matrix(QQ, 2, 2, [1//2, -2, 3, -4//5])\n"},
        {"Z/8", "[1, 2]", "oscar", "matrix(residue_ring(ZZ, 8)[1], 1, 2, [1, 2])\n"},
        {"Z", "matrix(0,2)", "oscar", "zero_matrix(ZZ, 0, 2)\n"},
        {"Z/7[t]/(t^2+1)", "[t, 2]", "oscar",
         "Rt, t = polynomial_ring(GF(7), :t)\nSt, _ = residue_ring(Rt, (t^2+1))\nmatrix(St, 1, 2, "
         "[t, 2])\n"},
        {"GF(9)", "[a, 2]", "oscar", "Fa, a = finite_field(3, 2, :a)\nmatrix(Fa, 1, 2, [a, 2])\n"},
        {"GF(9)", "[a, 2]", "magma", "Fa<a> := GF(3, 2);\nreturn Matrix(Fa, [[a, 2]]);\n"},
        {"Z/7", "[1, 2]", "magma", "Matrix(GF(7), [[1, 2]])\n"},
        {"Z/8[x]", "[x, 2]", "magma",
         "Rx<x> := PolynomialRing(Integers(8));\nreturn Matrix(Rx, [[x, 2]]);\n"},
        {"Q", halves, "latex",
         "\\begin{pmatrix}\n\\frac{1}{2} & -2 \\\\\n3 & -\\frac{4}{5}\n\\end{pmatrix}\n"},
        {"Z[x]", "Mat(2*x^12)", "latex", "\\begin{pmatrix}\n2 x^{12}\n\\end{pmatrix}\n"},
        {"Z/2", "[0, 1, 0; 1, 1, 0]", "alist", "3 2\n2 2\n1 2 0\n1 2\n2 0\n1 2\n0 0\n2 0\n1 2\n"},
    };
    EACH (i, COUNT(cases)) {
        reading r = read_text(cases[i][1], NULL, ring_named(cases[i][0]));
        MUST(r.status);
        const char *got = written(r.m, cases[i][2], EXM_OK);
        EXPECT_THAT(strcmp(got, cases[i][3]) == 0, "wrote `%s`", got);
    }
}

int main(int argc, char **argv)
{
    static const test tests[] = {
        TEST(reads_each_print),
        TEST(refuses_with_the_cause),
        TEST(settles_ambiguity_by_format_or_extension),
        TEST(refuses_every_cut),
        TEST(survives_damage),
        TEST(writes_each_spelling),
    };
    return run_on_backends(argc, argv, tests, COUNT(tests));
}
