/* Matrices over R[x] with a few long entries: every operation against the peer's, in any order and
 * beside ordinary matrices; the memory that they take; and changes that run out of it. */
#include <stdio.h>

#include "harness/backends.h"
#include "harness/polynomials.h"
#include "mat/polynomial/coefficients.h"
#include "mat/polynomial/ragged.h"

enum { SIDE = 6, LONG = 1000 };

static const char *const rings[] = {"GF(2)[x]", "Z/251[x]", "Z/2^64[x]", "Z[x]", "GF(9)[x]"};

/* A matrix of the library's, and what it should be. */
typedef struct {
    exm_mat *ours;
    xm_peer *theirs;
} pair;

static void set_term(pair p, size_t row, size_t col, size_t power, mpz_srcptr value)
{
    MUST(exm_mat_set_coeff_mpz(p.ours, row, col, power, value));
    xm_peer_set(p.theirs, row, col, power, value);
}

static void set_block(pair p, size_t row, size_t col, pair block)
{
    MUST(exm_mat_set_block(p.ours, row, col, block.ours));
    size_t length = xm_max(xm_peer_length(p.theirs), xm_peer_length(block.theirs));
    mpz_ptr x = integer(0);
    for (size_t i = 0; i < exm_mat_rows(block.ours); i++) {
        for (size_t j = 0; j < exm_mat_cols(block.ours); j++) {
            for (size_t k = length; k-- > 0;) {
                xm_peer_get(x, block.theirs, i, j, k);
                xm_peer_set(p.theirs, row + i, col + j, k, x);
            }
        }
    }
}

static pair random_pair(exm_ctx *ctx, const exm_ring *ring, size_t rows, size_t cols, size_t length)
{
    xm_peer *theirs = peer_random(ring, rows, cols, length, random_scale(70));
    return (pair){upload_peer(ctx, ring, theirs), theirs};
}

/* Short entries, but for a row, a column, a diagonal, a few high terms, or nothing. */
static pair draw(exm_ctx *ctx, const exm_ring *ring)
{
    pair p = random_pair(ctx, ring, SIDE, SIDE, random_between(0, 4));
    size_t kind = random_between(0, 4), line = random_between(0, SIDE - 1);
    if (kind == 0)
        set_block(p, line, 0, random_pair(ctx, ring, 1, SIDE, LONG));
    if (kind == 1)
        set_block(p, 0, line, random_pair(ctx, ring, SIDE, 1, LONG));
    for (size_t i = 0; kind == 2 && i < SIDE; i++)
        set_term(p, i, (i + line) % SIDE, LONG + i, integer(1));
    for (size_t i = 0; kind == 3 && i < 4; i++)
        set_term(p, random_between(0, SIDE - 1), line, i ? random_scale(LONG) : LONG,
                 random_integer(90));
    return p;
}

/* ---- Operations ---- */

static const size_t *random_indices(void)
{
    size_t *indices = scratch(SIDE, sizeof *indices);
    for (size_t i = 0; i < SIDE; i++)
        indices[i] = random_between(0, SIDE - 1);
    return indices;
}

/* Overwrites a block with one of another matrix. */
static void mix(pair p, pair other)
{
    size_t rows = random_between(1, SIDE), cols = random_between(1, SIDE);
    size_t row = random_between(0, SIDE - rows), col = random_between(0, SIDE - cols);
    MUST(exm_mat_get_block(other.ours, other.ours, row, col, rows, cols));
    other.theirs = peer_block(xm_peer_ring(p.theirs), other.theirs, row, col, rows, cols);
    set_block(p, random_between(0, SIDE - rows), random_between(0, SIDE - cols), other);
}

/* Makes a whole row constant, which may leave no entry long. */
static void flatten_a_row(pair p)
{
    size_t row = random_between(0, SIDE - 1);
    mpz_ptr zero = integer(0), one = integer(1);
    for (size_t col = 0; col < SIDE; col++) {
        MUST(exm_mat_set_si(p.ours, row, col, 1));
        for (size_t k = xm_peer_length(p.theirs) + 1; k-- > 0;)
            xm_peer_set(p.theirs, row, col, k, k ? zero : one);
    }
}

static xm_peer *change(pair p, pair other)
{
    exm_mat *m = p.ours;
    const size_t *rows = random_indices(), *cols = random_indices();
    size_t kind = random_between(0, 9);
    note(NOTE_CASE, "change %zu over %s", kind, exm_ring_name(exm_mat_ring(m)));
    switch (kind) {
    case 0:
        MUST(exm_mat_transpose(m, m));
        return kept(xm_peer_transpose(p.theirs));
    case 1:
        MUST(exm_mat_select(m, m, rows, SIDE, cols, SIDE));
        return kept(xm_peer_select(p.theirs, rows, SIDE, cols, SIDE));
    case 2:
        MUST(exm_mat_sub(m, other.ours, m));
        return kept(xm_peer_sub(other.theirs, p.theirs));
    case 3:
        MUST(exm_mat_scale(m, integer(2), m));
        return kept(xm_peer_add(p.theirs, p.theirs));
    case 4:
        MUST(exm_mat_addmul(m, m, other.ours));
        return kept(xm_peer_add(p.theirs, kept(xm_peer_mul(p.theirs, other.theirs))));
    case 5:
        MUST(exm_mat_gram(m, other.ours));
        return kept(xm_peer_mul(kept(xm_peer_transpose(other.theirs)), other.theirs));
    case 6:
        flatten_a_row(p);
        return p.theirs;
    case 7:
        for (size_t i = 0; i < SIDE; i++)
            set_term(p, rows[i], cols[i], random_scale(LONG), random_integer(random_scale(70)));
        return p.theirs;
    default:
        mix(p, other);
        return p.theirs;
    }
}

/* Whatever reads the matrix must agree with the same on a stack. */
static void check_readers(pair p)
{
    exm_ctx *ctx = p.ours->ctx;
    const exm_ring *ring = exm_mat_ring(p.ours);
    exm_mat *stack = upload_peer(ctx, ring, p.theirs);
    size_t ours = 0, expected = 1, row = random_between(0, SIDE - 1);
    int equal = 0;
    EXPECT_POLYNOMIALS(p.ours, p.theirs);
    EXPECT(OK(exm_mat_equal(&equal, stack, p.ours)) && equal);
    EXPECT(OK(exm_mat_nonzeros(&ours, p.ours)) && ours == xm_peer_nonzeros(p.theirs));
    EXPECT(OK(exm_mat_bits(&ours, p.ours)) && OK(exm_mat_bits(&expected, stack)) &&
           ours == expected);
    mpz_ptr x = integer(0), y = integer(0);
    for (size_t col = 0; col < SIDE; col++) {
        size_t power = random_scale(LONG) - 1;
        xm_peer_get(y, p.theirs, row, col, power);
        EXPECT(OK(exm_mat_get_coeff_mpz(x, p.ours, row, col, power)) && mpz_cmp(x, y) == 0);
        FAILS(exm_mat_get_mpz(y, stack, row, col), exm_mat_get_mpz(x, p.ours, row, col));
    }
}

static void operations_in_any_order(void)
{
    size_t ragged = 0;
    EACH_ROUND (round, 15) {
        exm_ctx *ctx = random_context();
        const exm_ring *ring = ring_named(rings[round % COUNT(rings)]);
        pair p = draw(ctx, ring);
        for (size_t step = 0; step < 5 && xm_peer_length(p.theirs) < 3 * (size_t)LONG; step++) {
            ragged += xm_mat_is_ragged(p.ours);
            p.theirs = change(p, draw(ctx, ring));
            check_readers(p);
        }
    }
    if (ragged == 0)
        skip("no case was ragged");
}

/* ---- Functions of one matrix ---- */

static pair with_long_row(exm_ctx *ctx, const exm_ring *ring)
{
    pair p = random_pair(ctx, ring, SIDE, SIDE, 3);
    set_block(p, 2, 0, random_pair(ctx, ring, 1, SIDE, LONG));
    set_term(p, 2, 1, LONG, integer(1));
    REQUIRE(xm_mat_is_ragged(p.ours));
    return p;
}

/* The call makes `c` from `a`, once with each storage. */
#define EXPECT_AS_FOR_A_STACK(call)                                                         \
    do {                                                                                    \
        exm_mat *results[] = {junk(ctx), junk(ctx)};                                        \
        exm_status statuses[2];                                                             \
        for (size_t k = 0; k < 2; k++) {                                                    \
            exm_mat *c = results[k], *a = k ? p.ours : stack;                               \
            statuses[k] = (call);                                                           \
        }                                                                                   \
        int equal = 0;                                                                      \
        FAILS(statuses[0], statuses[1]);                                                    \
        if (statuses[0] == EXM_OK)                                                          \
            EXPECT_THAT(OK(exm_mat_equal(&equal, results[0], results[1])) && equal, #call); \
    } while (0)

static exm_status through_file(exm_mat *c, const exm_mat *a, const char *format)
{
    FILE *file = tmpfile();
    exm_mat *read = NULL;
    REQUIRE(file != NULL);
    MUST(exm_mat_write(file, a, format));
    REQUIRE(fseek(file, 0, SEEK_SET) == 0);
    MUST(exm_mat_read(&read, NULL, a->ctx, file, NULL, format, a->ring));
    exm_status status = exm_mat_copy(c, read);
    exm_mat_free(read);
    REQUIRE(fclose(file) == 0);
    return status;
}

static exm_status through_context(exm_mat *c, const exm_mat *a)
{
    exm_mat *elsewhere = junk(context("cpu"));
    MUST(exm_mat_copy(elsewhere, a));
    return exm_mat_copy(c, elsewhere);
}

static void functions(void)
{
    static const char *const targets[] = {
        "Z/3[x]", "Z/2[x]/(x^3+x+1)", "Z/3[x]/(x^5-1)", "Q[x]", "GF(9)[x]", "i32[x]", "Z/3"};
    EACH_CASE (i, COUNT(rings)) {
        exm_ctx *ctx = random_context();
        const exm_ring *ring = ring_named(rings[i]);
        pair p = with_long_row(ctx, ring);
        exm_mat *stack = upload_peer(ctx, ring, p.theirs);
        exm_mat *points = matrix(ctx, exm_ring_base(ring), 3, 1);
        MUST(exm_mat_random(points, 2, 0, i));
        size_t first = random_scale(LONG / 2) - 1;
        note(NOTE_CASE, "over %s", rings[i]);
        EXPECT_AS_FOR_A_STACK(exm_mat_coefficients(c, a, first, LONG));
        EXPECT_AS_FOR_A_STACK(exm_mat_mul_middle(c, a, a, first, LONG));
        EXPECT_AS_FOR_A_STACK(exm_mat_values(c, a, points));
        EXPECT_AS_FOR_A_STACK(exm_mat_trace(c, a));
        EXPECT_AS_FOR_A_STACK(exm_mat_mul_batch(c, a, a, 1));
        EXPECT_AS_FOR_A_STACK(exm_mat_stack(c, a, a));
        EXPECT_AS_FOR_A_STACK(through_file(c, a, "exm"));
        EXPECT_AS_FOR_A_STACK(through_file(c, a, "pari"));
        EXPECT_AS_FOR_A_STACK(through_context(c, a));
        for (size_t t = 0; t < COUNT(targets); t++)
            EXPECT_AS_FOR_A_STACK(exm_mat_read_as(c, a, ring_named(targets[t]), 0));
    }
}

/* ---- Memory ---- */

/* Lengths that fall steeply make the row of long entries ragged itself. They are set in any order.
 */
static void many_scales(void)
{
    enum { N = 40, LONGEST = 60000 };
    exm_ctx *ctx = context("cpu");
    MUST(exm_ctx_set_threads(ctx, 1)); /* since each counts for some memory */
    exm_mat *m = matrix(ctx, ring_named("Z/251[x]"), N, N);
    size_t offset = random_between(0, N * N - 1), lengths[N * N];
    for (size_t i = 0; i < (size_t)N * N; i++) {
        size_t key = (7 * i + offset) % ((size_t)N * N);
        MUST(exm_mat_set_coeff_mpz(m, key / N, key % N, LONGEST / (key + 1), integer(3)));
    }
    MUST(exm_mat_transpose(m, m));
    REQUIRE(xm_mat_is_ragged(m) && xm_mat_is_ragged(xm_parts_of(m).longer));
    MUST(exm_mat_add(m, m, m));
    MUST(xm_entry_lengths(lengths, m));
    mpz_ptr x = integer(0);
    for (size_t key = 0; key < (size_t)N * N; key++) {
        MUST(exm_mat_get_coeff_mpz(x, m, key % N, key / N, LONGEST / (key + 1)));
        EXPECT(mpz_cmp_ui(x, 6) == 0 && lengths[key % N * N + key / N] == LONGEST / (key + 1) + 1);
    }
    EXPECT(xm_ctx_footprint(ctx, false).peak < (size_t)N * N * LONGEST / 4);
}

/* A matrix that is filled evenly, in any order, ends as a stack. */
static void even_fills(void)
{
    enum { N = 12, LENGTH = 300, TERMS = N * N * LENGTH };
    EACH (order, 3) {
        pair p = random_pair(first_context(), ring_named("Z/251[x]"), N, N, 0);
        mpz_ptr x = integer(0);
        for (size_t i = 0; i < TERMS; i++) {
            size_t t = order == 0 ? i : TERMS - 1 - i;
            size_t key = order == 2 ? i % ((size_t)N * N) : t / LENGTH;
            mpz_set_ui(x, i % 250 + 1);
            set_term(p, key / N, key % N, order == 2 ? i / ((size_t)N * N) : t % LENGTH, x);
        }
        EXPECT(!xm_mat_is_ragged(p.ours));
        EXPECT_POLYNOMIALS(p.ours, p.theirs);
    }
}

/* Constants C, with x^HIGH added to one: a stack would take 4 GB. The determinant is that of C plus
 * x^HIGH times a minor. */
static void one_long_entry(void)
{
    enum { N = 100, HIGH = 100000 };
    const exm_ring *ring = ring_named("Z/65537[x]"), *field = exm_ring_base(ring);
    exm_ctx *ctx = context("cpu");
    MUST(exm_ctx_set_memory(ctx, (size_t)64 << 20));
    exm_mat *a = matrix(ctx, field, N, N), *c = junk(ctx);
    MUST(exm_mat_random(a, 16, 0, random_between(0, 1000)));
    xm_peer *constants = peer_download(a), *det = peer_zero(ring, 1, 1);
    mpz_ptr x = integer(0);
    xm_peer_get(x, kept(xm_peer_det(constants)), 0, 0, 0);
    xm_peer_set(det, 0, 0, 0, x);
    xm_peer_get(x, kept(xm_peer_det(kept(xm_peer_select(constants, NULL, N - 1, NULL, N - 1)))), 0,
                0, 0);
    xm_peer_set(det, 0, 0, HIGH, x);

    MUST(exm_mat_change_ring(a, a, ring));
    MUST(exm_mat_set_coeff_mpz(a, N - 1, N - 1, HIGH, integer(1)));
    if (OK(exm_mat_det(c, a)))
        EXPECT_POLYNOMIALS(c, det);
}

static void changes_without_memory(void)
{
    exm_ctx *ctx = first_context();
    const exm_ring *ring = ring_named("Z/251[x]");
    pair block = with_long_row(ctx, ring);
    EACH (is_ragged, 2) {
        pair p = random_pair(ctx, ring, SIDE + 1, SIDE, 2);
        if (is_ragged)
            set_term(p, 3, 3, LONG, integer(1));
        exm_mat *stack = upload_peer(ctx, ring, p.theirs);
        exm_status status = EXM_NO_MEMORY;
        for (size_t k = 1; status == EXM_NO_MEMORY; k++) {
            int equal = 0;
            EXPECT(OK(exm_mat_equal(&equal, p.ours, stack)) && equal);
            xm_fail_allocation(k);
            status = exm_mat_set_block(p.ours, 1, 0, block.ours);
            xm_fail_allocation(0);
        }
        OK(status);
        EXPECT_PEERS(peer_block(ring, download_peer(p.ours), 1, 0, SIDE, SIDE), block.theirs);
    }
}

/* A batch keeps its polynomials as a row. */
static void batches(void)
{
    enum { MEMBERS = 100 };
    exm_poly *p;
    MUST(exm_poly_new(&p, first_context(), ring_named("Z/251[x]"), MEMBERS));
    for (size_t i = 0; i < MEMBERS; i++)
        MUST(exm_poly_set_coeff_mpz(p, i, i == 7 ? LONG : 1, integer(3)));
    exm_poly *square;
    MUST(exm_poly_new(&square, first_context(), ring_named("Z/251[x]"), MEMBERS));
    mpz_ptr x = integer(0);
    OK(exm_poly_mul(square, p, p));
    EXPECT(OK(exm_poly_get_coeff_mpz(x, square, 7, 2 * (size_t)LONG)) && mpz_cmp_ui(x, 9) == 0);
    OK(exm_poly_divrem(square, NULL, square, p));
    EXPECT(OK(exm_poly_get_coeff_mpz(x, square, 7, LONG)) && mpz_cmp_ui(x, 3) == 0);
    exm_poly_free(square);
    exm_poly_free(p);
}

int main(int argc, char **argv)
{
    static const test tests[] = {
        TEST(operations_in_any_order),
        TEST(functions),
        TEST(many_scales),
        TEST(even_fills),
        TEST(one_long_entry),
        TEST(changes_without_memory),
        TEST(batches),
    };
    return run_on_backends(argc, argv, tests, COUNT(tests));
}
