/* The CPU's primitives that take each entry by itself: maps, measuring and transposition. */
#include <stdatomic.h>
#include <string.h>

#include "core/convert.h"
#include "cpu/cpu.h"

/* Entries are taken in runs of up to this many, along a row. */
enum { RUN = 256 };

typedef struct {
    size_t row, col, count;
} run;

static size_t runs_in(const xm_planes *planes)
{
    return planes->rows * xm_div_up(planes->cols, RUN);
}

static run nth_run(const xm_planes *planes, size_t index)
{
    size_t per_row = xm_div_up(planes->cols, RUN), col = index % per_row * RUN;
    return (run){index / per_row, col, xm_min(RUN, planes->cols - col)};
}

static double run_length(const xm_planes *planes)
{
    return (double)xm_min(planes->cols, RUN);
}

/* ---- Maps ---- */

static void map_runs(const void *argument, size_t begin, size_t end, void *scratch)
{
    (void)scratch;
    const xm_map map = *(const xm_map *)argument; /* a copy, which no store can alias */
    for (size_t i = begin; i < end; i++) {
        run r = nth_run(&map.c, i);
        for (size_t j = 0; j < r.count; j++)
            xm_map_entry(&map, r.row, r.col + j);
    }
}

static void copy_runs(const void *argument, size_t begin, size_t end, void *scratch)
{
    (void)scratch;
    const xm_planes *c = &((const xm_map *)argument)->c, *a = &((const xm_map *)argument)->a;
    for (size_t i = begin; i < end; i++) {
        run r = nth_run(c, i);
        for (size_t l = 0; l < c->width; l++) {
            void *to = xm_address(c, xm_at(c, r.row, r.col), l);
            if (a->width == 0)
                memset(to, 0, r.count * c->limb_size);
            else
                memcpy(to, xm_address(a, xm_at(a, r.row, r.col), l), r.count * c->limb_size);
        }
    }
}

static void get_constant(mpz_t value, const uint32_t *limbs, size_t count)
{
    xm_entry_get_mpz(value, &(xm_planes){(void *)limbs, 1, 1, count, sizeof *limbs, 1, 1}, 0);
}

/* XM_SCALE and XM_REDUCE by wide numbers, where GMP is faster than the schoolbook. */
static void map_runs_by_gmp(const void *argument, size_t begin, size_t end, void *scratch)
{
    (void)scratch;
    const xm_map *map = argument;
    bool scaling = map->operation == XM_SCALE;
    mpz_t x, operand, bound;
    mpz_inits(x, operand, bound, NULL);
    if (scaling) {
        xm_entry_get_mpz(operand, &map->b, 0);
    } else {
        get_constant(operand, map->modulus.n, map->modulus.width + 1);
        get_constant(bound, map->modulus.bound, map->modulus.width + 1);
    }
    for (size_t i = begin; i < end; i++) {
        run r = nth_run(&map->c, i);
        for (size_t col = r.col; col < r.col + r.count; col++) {
            xm_entry_get_mpz(x, &map->a, xm_at(&map->a, r.row, col));
            (scaling ? mpz_mul : mpz_mod)(x, x, operand);
            if (!scaling && mpz_cmp(x, bound) >= 0)
                mpz_sub(x, x, operand);
            xm_entry_set_mpz(&map->c, xm_at(&map->c, r.row, col), x);
        }
    }
    mpz_clears(x, operand, bound, NULL);
}

exm_status xm_cpu_map(xm_backend *backend, const xm_map *map)
{
    enum { SCHOOLBOOK_PRODUCTS = 32 };
    const xm_planes *c = &map->c, *a = &map->a;
    xm_loop_body *body = map_runs;
    size_t steps = c->width;
    if (map->operation == XM_SCALE || (map->operation == XM_REDUCE && !map->modulus.power_of_two)) {
        size_t operand = map->operation == XM_SCALE ? map->b.width : map->modulus.width;
        steps = a->width * operand;
        if (steps > SCHOOLBOOK_PRODUCTS)
            body = map_runs_by_gmp;
    }
    if (map->operation == XM_COPY && (a->width == 0 || a->width >= c->width))
        body = a->width == 0 || a->limb_size == c->limb_size ? copy_runs : map_runs;
    xm_pool_run(xm_cpu_of(backend)->pool, runs_in(c), 2 * run_length(c) * (double)steps, body, map);
    return EXM_OK;
}

/* ---- Measuring ---- */

typedef struct {
    const xm_planes *a;
    atomic_size_t *bits;
    atomic_bool *negative;
} measuring;

/* The OR of a run's limbs l, each flipped if its entry is negative; for l = width, of the signs. */
static uint32_t significant_bits(const xm_planes *a, run r, size_t l)
{
    size_t at = xm_at(a, r.row, r.col);
    uint32_t bits = 0;
    for (size_t j = 0; j < r.count; j++) {
        uint32_t sign = xm_sign_of(xm_stored_limb(a, at + j, a->width - 1));
        bits |= l < a->width ? xm_stored_limb(a, at + j, l) ^ sign : sign;
    }
    return bits;
}

static void measure_runs(const void *argument, size_t begin, size_t end, void *scratch)
{
    (void)scratch;
    const measuring *m = argument;
    size_t bits = *m->bits;
    bool negative = *m->negative;
    for (size_t i = begin; i < end; i++) {
        run r = nth_run(m->a, i);
        negative = negative || significant_bits(m->a, r, m->a->width);
        for (size_t l = m->a->width; l > 0 && bits < 32 * l + (l < m->a->width); l--) {
            uint32_t found = significant_bits(m->a, r, l - 1);
            bits = xm_max(bits, found ? 32 * (l - 1) + xm_bit_length(found) + 1 : 0);
        }
    }
    if (negative)
        *m->negative = true;
    for (size_t seen = *m->bits;
         seen < bits && !atomic_compare_exchange_weak(m->bits, &seen, bits);)
        continue;
}

exm_status xm_cpu_measure(xm_backend *backend, xm_extent *extent, const xm_planes *a)
{
    atomic_size_t bits = 1;
    atomic_bool negative = false;
    xm_pool_run(xm_cpu_of(backend)->pool, runs_in(a), run_length(a) / 2, measure_runs,
                &(measuring){a, &bits, &negative});
    *extent = (xm_extent){bits, negative};
    return EXM_OK;
}

/* ---- Transposition, in squares that stay in cache ---- */

enum { SQUARE = 32 };

typedef struct {
    xm_planes c, a;
} transposition;

static void transpose_squares(const void *argument, size_t begin, size_t end, void *scratch)
{
    (void)scratch;
    const transposition t = *(const transposition *)argument;
    size_t across = xm_div_up(t.c.cols, SQUARE), down = xm_div_up(t.c.rows, SQUARE);
    for (size_t item = begin; item < end; item++) {
        size_t l = item / across / down, top = item / across % down * SQUARE;
        size_t left = item % across * SQUARE, right = xm_min(left + SQUARE, t.c.cols);
        for (size_t i = top; i < xm_min(top + SQUARE, t.c.rows); i++)
            for (size_t j = t.c.data == t.a.data ? xm_max(left, i + 1) : left; j < right; j++)
                xm_set_limb(&t.c, xm_at(&t.c, i, j), l, xm_stored_limb(&t.a, xm_at(&t.a, j, i), l));
    }
}

exm_status xm_cpu_transpose(xm_backend *backend, const xm_planes *c, const xm_planes *a)
{
    size_t squares = c->width * xm_div_up(c->rows, SQUARE) * xm_div_up(c->cols, SQUARE);
    xm_pool_run(xm_cpu_of(backend)->pool, squares,
                (double)(xm_min(c->rows, SQUARE) * xm_min(c->cols, SQUARE)), transpose_squares,
                &(transposition){*c, *a});
    return EXM_OK;
}
