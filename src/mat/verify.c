/* Freivalds' test of A B = C, on GMP alone: it compares A (B r) with C r for random vectors r.
 *
 * Over Z/n several vectors are needed. They are packed side by side into the bits of one vector of
 * integers, in slots too wide to overflow, so each matrix is read once.
 */
#include <errno.h>
#include <stdlib.h>
#include <sys/random.h>

#include "mat/entries.h"
#include "mat/integers.h"

/* Each vector of `bits`-bit entries misses a wrong product with probability at most 2^-bits
 * ("Freivalds bound"). */
typedef struct {
    size_t vectors, bits, slot;
} trial;

enum { CERTAINTY = 65 };

static trial choose_trial(const exm_mat *a, const exm_mat *b)
{
    const exm_ring *ring = a->ring;
    trial t = {2, 33, 33}; /* over Z, the two slots make one entry of 66 bits */
    if (!xm_ring_is_modular(ring))
        return t;
    /* Below 2^64, GMP's test of primality is a proof. */
    bool field = ring->bits <= 64 && mpz_probab_prime_p(ring->n, 25);
    t.bits = field ? mpz_sizeinbase(ring->n, 2) - 1 : 1;
    t.vectors = xm_div_up(CERTAINTY, t.bits);
    t.slot =
        2 * ring->bits + t.bits + xm_bit_length(exm_mat_cols(a)) + xm_bit_length(exm_mat_cols(b));
    return t;
}

static exm_status fill_randomly(mpz_ptr r, size_t count, trial t)
{
    uint64_t words[32]; /* the system gives up to 256 bytes in one piece */
    size_t left = 0;
    for (size_t j = 0; j < count; j++) {
        for (size_t v = 0; v < t.vectors; v++) {
            while (left == 0) {
                if (getrandom(words, sizeof words, 0) == sizeof words)
                    left = sizeof words / sizeof *words;
                else if (errno != EINTR)
                    return xm_fail(EXM_IO_ERROR, "the system gives no random bytes");
            }
            uint64_t word = words[--left];
            for (size_t bit = 0; bit < t.bits; bit++)
                if (word >> bit & 1)
                    mpz_setbit(r + j, v * t.slot + bit);
        }
    }
    return EXM_OK;
}

typedef struct {
    mpz_ptr out;
    mpz_srcptr in;
    xm_reader matrix;
    const exm_ring *ring;
} application;

static void apply_rows(const void *argument, size_t begin, size_t end, void *scratch)
{
    (void)scratch;
    const application *job = argument;
    mpz_t entry;
    mpz_init(entry);
    for (size_t i = begin; i < end; i++) {
        for (size_t j = 0; j < job->matrix.planes.cols; j++) {
            mpz_set(entry, xm_read(entry, &job->matrix, i, j));
            xm_ring_lift(entry, job->ring);
            mpz_addmul(job->out + i, entry, job->in + j);
        }
    }
    mpz_clear(entry);
}

/* out += M in, with residues taken in 0..n-1. */
static exm_status apply(mpz_ptr out, const exm_mat *m, mpz_srcptr in)
{
    application job = {.out = out, .in = in, .ring = m->ring};
    XM_TRY(xm_mat_reader(&job.matrix, m));
    xm_pool_run(xm_mat_ctx(m)->pool, exm_mat_rows(m), 50.0 * (double)exm_mat_cols(m), apply_rows,
                &job);
    return EXM_OK;
}

/* Uses up x and y. */
static bool slots_agree(mpz_t x, mpz_t y, const exm_ring *ring, trial t)
{
    if (!xm_ring_is_modular(ring))
        return mpz_cmp(x, y) == 0;
    bool agree = true;
    mpz_t u, v;
    mpz_inits(u, v, NULL);
    for (size_t i = 0; agree && i < t.vectors; i++) {
        mpz_tdiv_r_2exp(u, x, t.slot);
        mpz_tdiv_r_2exp(v, y, t.slot);
        agree = mpz_congruent_p(u, v, ring->n);
        mpz_tdiv_q_2exp(x, x, t.slot);
        mpz_tdiv_q_2exp(y, y, t.slot);
    }
    mpz_clears(u, v, NULL);
    return agree;
}

/* `vectors` is n + k + 2m zeros. */
static exm_status verify(int *equal, const exm_mat *a, const exm_mat *b, const exm_mat *c,
                         mpz_ptr vectors)
{
    size_t m = exm_mat_rows(a), k = exm_mat_cols(a), n = exm_mat_cols(b);
    mpz_ptr r = vectors, br = r + n, abr = br + k, cr = abr + m;
    trial t = choose_trial(a, b);
    XM_TRY(fill_randomly(r, n, t));
    XM_TRY(apply(br, b, r));
    XM_TRY(apply(abr, a, br));
    XM_TRY(apply(cr, c, r));
    size_t row = 0;
    while (row < m && slots_agree(abr + row, cr + row, a->ring, t))
        row++;
    *equal = row == m;
    return EXM_OK;
}

exm_status xm_integer_verify(int *equal, const exm_mat *a, const exm_mat *b, const exm_mat *c)
{
    size_t m = exm_mat_rows(a), k = exm_mat_cols(a), n = exm_mat_cols(b);
    size_t count = n + k + 2 * m;
    mpz_ptr vectors = xm_malloc(count, sizeof *vectors);
    XM_TRY(xm_allocated(vectors));
    for (size_t i = 0; i < count; i++)
        mpz_init(vectors + i);
    exm_status status = verify(equal, a, b, c, vectors);
    for (size_t i = 0; i < count; i++)
        mpz_clear(vectors + i);
    free(vectors);
    return status;
}
