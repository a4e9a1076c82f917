/* Times batches of polynomials beside a loop of FLINT's nmod_poly calls on one thread, as CSV.
 *
 *     exactmat-poly-batch [DEVICE [MODULUS]]
 */
#include <stdlib.h>

#include <flint/nmod_poly.h>

#include "bench/must.h"
#include "bench/timing.h"

enum { COEFFICIENTS = 1 << 20 };

typedef enum { ADD, MUL, DIVREM, OPERATIONS } operation;

/* The product of `a` and `b` is what is divided by b. */
typedef struct {
    operation operation;
    exm_ctx *ctx;
    size_t count;
    exm_poly *a, *b, *ab, *q, *r;
    nmod_poly_struct *peer; /* the same five, one after another */
} trial;

static exm_status run_ours(void *argument)
{
    const trial *t = argument;
    must(t->operation == DIVREM ? exm_poly_divrem(t->q, t->r, t->ab, t->b)
         : t->operation == MUL  ? exm_poly_mul(t->ab, t->a, t->b)
                                : exm_poly_add(t->q, t->a, t->b));
    return exm_ctx_sync(t->ctx);
}

static exm_status run_flint(void *argument)
{
    const trial *t = argument;
    size_t n = t->count;
    for (nmod_poly_struct *a = t->peer; a < t->peer + n; a++) {
        if (t->operation == DIVREM)
            nmod_poly_divrem(a + 3 * n, a + 4 * n, a + 2 * n, a + n);
        else if (t->operation == MUL)
            nmod_poly_mul(a + 2 * n, a, a + n);
        else
            nmod_poly_add(a + 3 * n, a, a + n);
    }
    return EXM_OK;
}

/* Makes FLINT's polynomials equal to the batch, and counts the coefficients that were not. */
static size_t align(nmod_poly_struct *peer, const exm_poly *p, size_t length)
{
    size_t count = exm_poly_count(p), changed = 0;
    uint64_t *words = flint_malloc(count * length * sizeof *words);
    must(exm_poly_export(words, &(exm_layout){8, 1, (ptrdiff_t)length, 1, 0, 0}, length, p));
    for (size_t i = count * length; i-- > 0;) {
        changed += nmod_poly_get_coeff_ui(peer + i / length, (slong)(i % length)) != words[i];
        nmod_poly_set_coeff_ui(peer + i / length, (slong)(i % length), words[i]);
    }
    flint_free(words);
    return changed;
}

static void measure(exm_ctx *ctx, const exm_ring *ring, ulong modulus, size_t length)
{
    static const char *const names[] = {"add", "mul", "divrem"};
    size_t count = COEFFICIENTS / length;
    trial t = {.ctx = ctx, .count = count, .peer = flint_malloc(5 * count * sizeof *t.peer)};
    exm_poly **batches[] = {&t.a, &t.b, &t.ab, &t.q, &t.r};
    for (size_t i = 0; i < 5 * count; i++)
        nmod_poly_init(t.peer + i, modulus);
    for (size_t i = 0; i < 5; i++)
        must(exm_poly_new(batches[i], ctx, ring, count));
    for (size_t i = 0; i < 2; i++) {
        must(exm_poly_random(*batches[i], 0, length, i));
        align(t.peer + i * count, *batches[i], length);
    }

    for (t.operation = ADD; t.operation < OPERATIONS; t.operation++) {
        timing ours, flint;
        size_t result = t.operation == MUL ? 2 : 3;
        must(time_warm(&ours, run_ours, &t, 0.1));
        must(time_warm(&flint, run_flint, &t, 0.1));
        printf("%s,%zu,%zu,%.3g,%.3g,%s\n", names[t.operation], count, length, ours.median,
               flint.median,
               align(t.peer + result * count, *batches[result], 2 * length) ? "no" : "yes");
    }

    for (size_t i = 0; i < 5; i++)
        exm_poly_free(*batches[i]);
    for (size_t i = 0; i < 5 * count; i++)
        nmod_poly_clear(t.peer + i);
    flint_free(t.peer);
}

int main(int argc, char **argv)
{
    exm_ctx *ctx;
    exm_ring *ring;
    ulong modulus = argc > 2 ? strtoul(argv[2], NULL, 10) : 1152921504606846883U;
    char name[32];
    snprintf(name, sizeof name, "Z/%lu[x]", modulus);
    must(exm_ctx_new(&ctx, argc > 1 ? argv[1] : NULL));
    must(exm_ring_new(&ring, name));
    puts("operation,count,length,seconds,flint,equal");
    for (size_t length = 4; length <= 16384; length *= 4)
        measure(ctx, ring, modulus, length);
    exm_ring_free(ring);
    exm_ctx_free(ctx);
    return EXIT_SUCCESS;
}
