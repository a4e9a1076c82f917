/* A group of members is copied to a thread's scratch, each as A's coefficients from the highest
 * down and then B's from the lowest up. In the schoolbook methods, every coefficient of a result is
 * then one dot product, and the members take turns, so that one's reduction overlaps the next one's
 * products. For a small modulus, GMP may multiply the members instead. */
#include "poly/word-batch.h"

#include <math.h>
#include <string.h>

#include "gemm/costs.h"
#include "poly/words.h"

enum { GROUP = 16 }; /* the most members: a cache line of a plane */

/* From so many terms on, a dot product takes half the multiplications ("paired terms"). */
enum { LEAST_PAIRED = 12 };

/* Residues of 16 bits are multiplied a vector at a time, if both operands have so many terms. */
enum { SHORTS_IN_VECTOR = 8, LEAST_SHORTS = 12 };

typedef struct {
    xm_planes a, b;
    xm_planes c, r; /* the product or the quotient, and the remainder */
    size_t group, run;
    size_t slot;          /* in bits, if GMP multiplies; else 0 */
    xm_word_modulus mod;  /* n is 0 if nothing is reduced */
    uint64_t radix;       /* 2^64 mod n */
    xm_word_sum bias;     /* floor(n/2) more than a multiple of n that no dot product exceeds */
    xm_limb_modulus limb; /* the same n if twice the bias fits a word, and else 0 */
    bool sums_fit;        /* twice the bias fits two words */
    bool pairs;           /* a group's words are followed by their sums of pairs */
    bool shorts;          /* or by their copies in 16 bits */
    const size_t *lengths;
    atomic_bool *defined;
} word_batch;

/* The scratch has room for one more member than a group. */
static size_t group_for(const xm_store *a, const xm_store *b)
{
    size_t room = XM_SCRATCH_SIZE / sizeof(int64_t) / (a->layout.rows + b->layout.rows);
    return room ? xm_min(GROUP, room - 1) : 0;
}

/* The copies take half as much scratch again, and so need a group that leaves it free. */
static bool takes_shorts(const xm_store *a, const xm_store *b, const exm_ring *ring)
{
    return xm_ring_is_modular(ring) && ring->bits <= 16 &&
           xm_min(a->layout.rows, b->layout.rows) >= LEAST_SHORTS &&
           a->layout.rows + b->layout.rows <= XM_SCRATCH_SIZE / sizeof(int64_t) / GROUP / 2;
}

/* ---- Times, in nanoseconds for a member ---- */

/* The costs are those of matrices, and a batch was measured to take less. */
static double schoolbook_time(const xm_store *a, const xm_store *b, double products,
                              const exm_ring *ring)
{
    const double share = 0.75, share_of_shorts = 0.22;
    if (takes_shorts(a, b, ring))
        products *= share_of_shorts;
    const xm_shared_costs *costs = xm_target_at(a->ctx, XM_HOST)->shared;
    bool carries = a->bits + b->bits > 124;
    return share *
           ((carries ? costs->polynomials.carried_product : costs->polynomials.product) * products +
            (costs->polynomials.read + costs->polynomials.dot) *
                (double)(a->layout.rows + b->layout.rows));
}

/* The bits of a coefficient of the product of residues in 0..n-1, or 0 if that is over a word. */
static size_t slot_for(const xm_store *a, const xm_store *b, const exm_ring *ring)
{
    if (!xm_ring_is_modular(ring) || ring->bits >= 32)
        return 0;
    size_t most = mpz_get_ui(ring->n) - 1, bound;
    return __builtin_mul_overflow(most * most, xm_min(a->layout.rows, b->layout.rows), &bound)
               ? 0
               : xm_bit_length(bound);
}

static double packed_time(const xm_store *a, const xm_store *b, size_t slot)
{
    double m = (double)a->layout.rows, n = (double)b->layout.rows, bits = (double)slot;
    return slot ? 4 * (m + n) + 1.5 * xm_product_time(m * bits, n * bits) : INFINITY;
}

static double product_time(const xm_store *a, const xm_store *b, size_t slot, const exm_ring *ring)
{
    return fmin(packed_time(a, b, slot),
                schoolbook_time(a, b, (double)a->layout.rows * (double)b->layout.rows, ring));
}

/* Whether the coefficients are narrow enough, and the members short enough. */
static bool takes(const xm_store *a, const xm_store *b)
{
    return xm_max(a->bits, b->bits) <= XM_WORD_BITS && group_for(a, b) > 0;
}

/* A group has one thread. */
static double batch_seconds(const xm_store *a, const xm_store *b, double each)
{
    if (!takes(a, b))
        return INFINITY;
    size_t count = a->layout.cols;
    return 1e-9 * fmax(xm_pool_shared_time(a->ctx->pool, (double)count * each),
                       (double)xm_min(group_for(a, b), count) * each);
}

double xm_word_batch_mul_seconds(const xm_store *a, const xm_store *b, const exm_ring *ring)
{
    return batch_seconds(a, b, product_time(a, b, slot_for(a, b, ring), ring));
}

double xm_word_batch_divide_seconds(const xm_store *a, const xm_store *b, size_t terms,
                                    const exm_ring *ring)
{
    return batch_seconds(a, b, schoolbook_time(a, b, (double)terms * (double)b->layout.rows, ring));
}

/* ---- Groups ---- */

/* With one to spare, for the sum past the last; and even, so that the sums are aligned. */
static size_t words_in_group(const word_batch *job)
{
    return xm_round_up(job->group * (job->a.rows + job->b.rows) + 1, 2);
}

/* Entry i is w[i - 2] w[i - 1] + w[i - 4] w[i - 3] + ... mod 2^128. Only differences within one
 * polynomial are used. */
static xm_double_word *sums_of_pairs(const word_batch *job, int64_t *words)
{
    return (xm_double_word *)(words + words_in_group(job));
}

XM_INLINE void add_pair(xm_double_word *sums, const int64_t *words, size_t i)
{
    sums[i] = sums[i - 2] + (xm_double_word)((__int128)words[i - 2] * words[i - 1]);
}

/* The copies of A or of B, with the indices of their words. Each has zeros in the other's places,
 * and after the last member, so a dot product may run on to the end of a vector. */
static int16_t *shorts_of(const word_batch *job, int64_t *words, bool of_b)
{
    return (int16_t *)(words + words_in_group(job)) + of_b * words_in_group(job);
}

/* A quotient is copied as its terms are found, and not its dividend. */
static void copy_shorts(const word_batch *job, int64_t *words, size_t count)
{
    const size_t length = job->a.rows, step = length + job->b.rows;
    int16_t *x = shorts_of(job, words, false), *y = shorts_of(job, words, true);
    memset(x, 0, (2 * words_in_group(job) + SHORTS_IN_VECTOR) * sizeof *x);
    for (size_t start = 0; start < count * step; start += step) {
        for (size_t i = start; !job->lengths && i < start + length; i++)
            x[i] = (int16_t)words[i];
        for (size_t i = start + length; i < start + step; i++)
            y[i] = (int16_t)words[i];
    }
}

/* The second operand of each dot product is B; the first has `bits` bits. */
static exm_status run(word_batch *job, xm_loop_body *body, xm_store *a, xm_store *b, size_t bits,
                      const exm_ring *ring)
{
    XM_TRY(xm_store_read(&job->a, a, XM_HOST));
    XM_TRY(xm_store_read(&job->b, b, XM_HOST));
    job->group = group_for(a, b);
    job->run = xm_word_run(bits, b->bits);
    if (xm_word_batch_reduces(ring)) {
        job->mod = xm_word_modulus_of(mpz_get_ui(ring->n));
        job->radix = (0 - job->mod.n) % job->mod.n;
        job->bias.low = job->mod.n / 2;
        for (size_t i = 0; i < xm_min(job->a.rows, job->b.rows); i++)
            xm_word_sum_add(&job->bias, job->mod.n, job->mod.n / 4 + 1);
        if (ring->bits < 32 && job->bias.low >> 63 == 0)
            job->limb = xm_limb_modulus_of(job->mod.n);
        job->sums_fit = job->bias.carries == 0 && job->bias.low >> 127 == 0;
        job->shorts = !job->slot && takes_shorts(a, b, ring);
        job->pairs = job->sums_fit && !job->limb.n && !job->slot &&
                     xm_min(job->a.rows, job->b.rows) >= 2 * LEAST_PAIRED &&
                     3 * sizeof(int64_t) * words_in_group(job) <= XM_SCRATCH_SIZE;
    }
    return (job->slot ? xm_pool_run_long : xm_pool_run_long_kernel)(
        a->ctx->pool, xm_div_up(job->a.cols, job->group),
        (double)job->group * product_time(a, b, job->slot, ring), body, job);
}

/* Returns the number of members from `first` on. */
static size_t gather_group(int64_t *words, const word_batch *job, size_t first)
{
    size_t count = xm_min(job->group, job->a.cols - first), step = job->a.rows + job->b.rows;
    xm_planes a = xm_window(&job->a, 0, first, job->a.rows, count);
    xm_planes b = xm_window(&job->b, 0, first, job->b.rows, count);
    for (size_t i = 0; i < a.rows; i++)
        xm_gather_words(words + a.rows - 1 - i, step, &a, i);
    for (size_t i = 0; i < b.rows; i++)
        xm_gather_words(words + a.rows + i, step, &b, i);
    if (job->shorts)
        copy_shorts(job, words, count);
    if (job->pairs) {
        xm_double_word *sums = sums_of_pairs(job, words);
        sums[0] = sums[1] = 0;
        for (size_t i = 2; i <= count * step; i++)
            add_pair(sums, words, i);
    }
    return count;
}

/* ---- Dot products ---- */

/* One for each of some members, of so many terms from the words x and y of the group on. */
typedef struct {
    size_t x, y, terms, members;
} dots;

/* Sums mod 2^128. These and the next two are not inlined, so that their loops keep to registers. */
__attribute__((noinline)) static void
add_terms(xm_double_word *restrict sums, const word_batch *job, const int64_t *words, const dots *d)
{
    const size_t step = job->a.rows + job->b.rows;
    const int64_t *x = words + d->x, *y = words + d->y;
    for (size_t e = 0; e < d->members; e++, x += step, y += step) {
        xm_double_word sum = job->bias.low;
#pragma GCC unroll 2
        for (size_t i = 0; i < d->terms; i++)
            sum += (xm_double_word)((__int128)x[i] * y[i]);
        sums[e] = sum;
    }
}

__attribute__((noinline)) static void add_paired_terms(xm_double_word *restrict sums,
                                                       const word_batch *job, int64_t *words,
                                                       const dots *d)
{
    const size_t step = job->a.rows + job->b.rows, even = d->terms / 2 * 2;
    const xm_double_word *pairs = sums_of_pairs(job, words);
    for (size_t e = 0; e < d->members; e++, words += step, pairs += step) {
        const int64_t *x = words + d->x, *y = words + d->y;
        xm_double_word sum =
            job->bias.low + pairs[d->x] - pairs[d->x + even] + pairs[d->y] - pairs[d->y + even];
#pragma GCC unroll 2
        for (size_t i = 0; i < even; i += 2)
            sum += (xm_double_word)((__int128)(x[i] + y[i + 1]) * (x[i + 1] + y[i]));
        sums[e] = sum + (even < d->terms ? (xm_double_word)((__int128)x[even] * y[even]) : 0);
    }
}

/* With 2^64 replaced by its residue, any two words are below 2^64 n, as a division needs. */
__attribute__((noinline)) static void reduce_sums(uint64_t *restrict results, const word_batch *job,
                                                  const xm_double_word *sums, size_t count)
{
    const xm_word_modulus mod = job->mod;
    uint64_t high = job->radix << mod.shift, low = (uint64_t)1 << mod.shift;
    for (size_t e = 0; e < count; e++)
        results[e] = xm_word_mod_shifted(
            (sums[e] >> 64) * high + (xm_double_word)(uint64_t)sums[e] * low, &mod);
}

/* The residues of sums that need three words. */
__attribute__((noinline)) static void
carried_dots(uint64_t *restrict results, const word_batch *job, const int64_t *words, const dots *d)
{
    const size_t step = job->a.rows + job->b.rows;
    xm_word_sum sums[GROUP];
    for (size_t e = 0; e < d->members; e++, words += step)
        sums[e] = xm_signed_dot(job->bias, words + d->x, words + d->y, d->terms, job->run);
    for (size_t e = 0; e < d->members; e++)
        results[e] = xm_word_sum_mod(&sums[e], &job->mod);
}

/* Compilers know this loop, and have an instruction for it in the narrowest vectors. A byte of x
 * times y is at most 255 2^15 in magnitude, so 256 such products fit a limb. Residues of 8 bits
 * need no splitting. */
XM_INLINE int64_t dot_of_shorts(const int16_t *x, const int16_t *y, size_t vectors,
                                const bool splits)
{
    enum { RUN = 256 / SHORTS_IN_VECTOR };
    int64_t sum = 0;
    for (size_t first = 0; first < vectors; first += RUN) {
        int32_t low = 0, high = 0;
        size_t terms = xm_min(RUN, vectors - first) * SHORTS_IN_VECTOR;
#pragma GCC unroll 2
        for (size_t i = 0; i < terms; i++) {
            low += (int16_t)(splits ? x[i] & 255 : x[i]) * y[i];
            high += (int16_t)(splits ? x[i] >> 8 : 0) * y[i];
        }
        sum += low + 256 * (int64_t)high;
        x += terms, y += terms;
    }
    return sum;
}

__attribute__((noinline)) static void short_dots(uint64_t *restrict results, const word_batch *job,
                                                 int64_t *words, const dots *d)
{
    const size_t step = job->a.rows + job->b.rows, vectors = xm_div_up(d->terms, SHORTS_IN_VECTOR);
    const int16_t *x = shorts_of(job, words, false) + d->x, *y = shorts_of(job, words, true) + d->y;
    for (size_t e = 0; e < d->members; e++, x += step, y += step) {
        int64_t sum = job->mod.n > 256 ? dot_of_shorts(x, y, vectors, true)
                                       : dot_of_shorts(x, y, vectors, false);
        results[e] = xm_limb_mod((uint64_t)job->bias.low + (uint64_t)sum, &job->limb);
    }
}

/* Gives each centred residue plus floor(n/2), which lies in 0..n-1. */
XM_INLINE void dots_mod(uint64_t *restrict results, const word_batch *job, int64_t *words, dots d)
{
    const size_t step = job->a.rows + job->b.rows;
    const int64_t *x = words + d.x, *y = words + d.y;
    if (job->shorts) {
        short_dots(results, job, words, &d);
    } else if (job->limb.n) {
        for (size_t e = 0; e < d.members; e++, x += step, y += step) {
            uint64_t sum = (uint64_t)job->bias.low;
#pragma GCC unroll 4
            for (size_t i = 0; i < d.terms; i++)
                sum += (uint64_t)(x[i] * y[i]);
            results[e] = xm_limb_mod(sum, &job->limb);
        }
    } else if (job->sums_fit) {
        xm_double_word sums[GROUP];
        if (job->pairs && d.terms >= LEAST_PAIRED)
            add_paired_terms(sums, job, words, &d);
        else
            add_terms(sums, job, words, &d);
        reduce_sums(results, job, sums, d.members);
    } else {
        carried_dots(results, job, words, &d);
    }
}

/* A group's coefficients lie a row apart, which the processor does not foresee. So each step
 * fetches a row of the next group's operands, and the results of so many steps ahead. */
enum { AHEAD = 3 };

XM_INLINE void fetch(const xm_planes *p, size_t row, size_t col)
{
    for (size_t l = 0; row < p->rows && col < p->cols && l < p->width; l++)
        __builtin_prefetch(xm_address(p, xm_at(p, row, col), l));
}

XM_INLINE void fetch_operands(const word_batch *job, size_t row, size_t first)
{
    fetch(&job->a, row, first + job->group);
    fetch(&job->b, row, first + job->group);
}

/* Sets neighbouring entries to signed words. */
XM_INLINE void store_words(xm_planes c, size_t at, const uint64_t *restrict x, size_t count)
{
    if (c.width == 2) {
        uint32_t *low = (uint32_t *)c.data + at, *high = low + c.plane_stride;
        for (size_t e = 0; e < count; e++)
            low[e] = (uint32_t)x[e], high[e] = (uint32_t)(x[e] >> 32);
    } else if (c.width == 1 && c.limb_size == 4) {
        for (size_t e = 0; e < count; e++)
            ((uint32_t *)c.data)[at + e] = (uint32_t)x[e];
    } else if (c.limb_size == 1) {
        for (size_t e = 0; e < count; e++)
            ((uint8_t *)c.data)[at + e] = (uint8_t)x[e];
    } else {
        for (size_t e = 0; e < count; e++)
            xm_set_signed_word(&c, at + e, (int64_t)x[e]);
    }
}

/* ---- Products ---- */

static void multiply_groups(const void *argument, size_t begin, size_t end, void *scratch)
{
    const word_batch job = *(const word_batch *)argument; /* no store can alias a copy */
    size_t length = job.a.rows, step = length + job.b.rows;
    for (size_t first = begin * job.group; first < end * job.group; first += job.group) {
        size_t count = gather_group(scratch, &job, first);
        for (size_t power = 0; power < job.c.rows; power++) {
            size_t i = xm_min(power, length - 1), j = power - i; /* the first pair */
            dots d = {length - 1 - i, length + j, xm_min(i + 1, job.b.rows - j), count};
            size_t at = xm_at(&job.c, power, first);
            fetch(&job.c, power + AHEAD, first);
            fetch_operands(&job, power, first);
            if (job.mod.n) {
                uint64_t residues[GROUP];
                dots_mod(residues, &job, scratch, d);
                for (size_t e = 0; e < count; e++)
                    residues[e] -= job.mod.n / 2;
                store_words(job.c, at, residues, count);
                continue;
            }
            const int64_t *member = scratch;
            for (size_t e = 0; e < count; e++, member += step)
                xm_set_sum(&job.c, at + e,
                           xm_signed_dot(job.bias, member + d.x, member + d.y, d.terms, job.run));
        }
    }
}

/* The value at 2^slot of the residues from[0], from[step] and so on. Returns its words. */
static size_t pack(mp_limb_t *to, const int64_t *from, ptrdiff_t step, size_t length,
                   const word_batch *job)
{
    size_t words = 0, held = 0; /* the bits of `pending` */
    uint64_t pending = 0;
    for (size_t i = 0; i < length; i++) {
        uint64_t x = xm_word_lift((uint64_t)from[(ptrdiff_t)i * step], &job->mod);
        pending |= x << held;
        if ((held += job->slot) >= 64) {
            to[words++] = pending;
            held -= 64;
            pending = x >> 1 >> (job->slot - held - 1);
        }
    }
    if (held)
        to[words++] = pending;
    return words;
}

/* Kronecker's substitution. Each product over Z takes the place of its factors. */
static void multiply_packed_groups(const void *argument, size_t begin, size_t end, void *scratch)
{
    const word_batch job = *(const word_batch *)argument;
    size_t length = job.a.rows, step = length + job.b.rows;
    mp_limb_t *products = scratch, *x = products + job.group * step, *y = x + length;
    for (size_t first = begin * job.group; first < end * job.group; first += job.group) {
        size_t count = gather_group(scratch, &job, first);
        for (size_t e = 0; e < count; e++) {
            const int64_t *b = (const int64_t *)scratch + e * step + length;
            mp_size_t m = (mp_size_t)pack(x, b - 1, -1, length, &job);
            mp_size_t n = (mp_size_t)pack(y, b, 1, job.b.rows, &job);
            (void)(m >= n ? mpn_mul(products + e * step, x, m, y, n)
                          : mpn_mul(products + e * step, y, n, x, m));
        }
        for (size_t power = 0, bit = 0; power < job.c.rows; power++, bit += job.slot) {
            const mp_limb_t *word = products + bit / 64;
            uint64_t residues[GROUP];
            fetch(&job.c, power + AHEAD, first);
            fetch_operands(&job, power, first);
            for (size_t e = 0; e < count; e++, word += step) {
                uint64_t sum = word[0] >> bit % 64 | word[1] << 1 << (63 - bit % 64);
                sum &= UINT64_MAX >> (64 - job.slot);
                residues[e] = (uint64_t)xm_word_centre(xm_limb_mod(sum, &job.limb), &job.mod);
            }
            store_words(job.c, xm_at(&job.c, power, first), residues, count);
        }
    }
}

exm_status xm_word_batch_mul(const xm_planes *c, xm_store *a, xm_store *b, const exm_ring *ring)
{
    size_t slot = slot_for(a, b, ring);
    if (packed_time(a, b, slot) > product_time(a, b, slot, ring))
        return run(&(word_batch){.c = *c}, multiply_groups, a, b, a->bits, ring);
    return run(&(word_batch){.c = *c, .slot = slot}, multiply_packed_groups, a, b, a->bits, ring);
}

/* ---- Division ---- */

/* Montgomery's trick finds all the inverses from that of the leading coefficients' product. */
static bool invert_leading(uint64_t *inverses, const word_batch *job, size_t first, size_t count)
{
    uint64_t leading[GROUP], product = 1, inverse;
    for (size_t e = 0; e < count; e++) {
        size_t length = job->lengths[first + e];
        if (length == 0)
            return false;
        leading[e] =
            xm_word_lift(xm_word_at(&job->b, xm_at(&job->b, length - 1, first + e), 0), &job->mod);
        inverses[e] = product;
        product = xm_word_mul(product, leading[e], &job->mod);
    }
    if (!xm_word_inverse(&inverse, product, job->mod.n))
        return false;
    for (size_t e = count; e-- > 0;) {
        inverses[e] = xm_word_mul(inverses[e], inverse, &job->mod);
        inverse = xm_word_mul(inverse, leading[e], &job->mod);
    }
    return true;
}

XM_INLINE uint64_t multiply_residues(uint64_t x, uint64_t y, const word_batch *job)
{
    return job->limb.n ? xm_limb_mod(x * y, &job->limb)
                       : xm_word_mod_shifted((xm_double_word)x * (y << job->mod.shift), &job->mod);
}

/* Some members of a group whose divisors have one degree. */
typedef struct {
    size_t start, index, count; /* their first word in the group, and column in the batch */
    const uint64_t *inverses;
} alike;

/* Subtracts from the i-th highest coefficient of A what the quotient so far gives there. A term of
 * the quotient takes that coefficient's place. */
XM_INLINE void divide_step(const word_batch *job, int64_t *words, alike m, size_t i)
{
    const xm_word_modulus *mod = &job->mod;
    size_t length = job->a.rows, step = length + job->b.rows;
    size_t degree = job->lengths[m.index] - 1, power = length - 1 - i;
    if (power < degree && job->r.width == 0)
        return;
    size_t first = i - xm_min(i, degree), end = xm_min(i, length - xm_min(degree, length));
    uint64_t x[GROUP];
    fetch(power < degree ? &job->r : &job->c, power - (power < degree ? 0 : degree) - AHEAD,
          m.index);
    fetch_operands(job, i, m.index);
    dots_mod(
        x, job, words,
        (dots){m.start + first, m.start + length + degree - (i - first), end - first, m.count});
    for (size_t e = 0, at = m.start + i; e < m.count; e++, at += step)
        x[e] = xm_word_sub((uint64_t)words[at] + mod->n / 2, x[e], mod);
    if (power < degree) {
        for (size_t e = 0; e < m.count; e++)
            x[e] = (uint64_t)xm_word_centre(x[e], mod);
        store_words(job->r, xm_at(&job->r, power, m.index), x, m.count);
        return;
    }
    for (size_t e = 0; e < m.count; e++)
        x[e] = (uint64_t)xm_word_centre(multiply_residues(x[e], m.inverses[e], job), mod);
    store_words(job->c, xm_at(&job->c, power - degree, m.index), x, m.count);
    for (size_t e = 0, at = m.start + i; e < m.count; e++, at += step) {
        words[at] = (int64_t)x[e];
        if (job->shorts)
            shorts_of(job, words, false)[at] = (int16_t)x[e];
        if (job->pairs && i > 0 && i + 1 < length)
            add_pair(sums_of_pairs(job, words), words, at + 1);
    }
}

static void divide_groups(const void *argument, size_t begin, size_t end, void *scratch)
{
    const word_batch job = *(const word_batch *)argument;
    size_t step = job.a.rows + job.b.rows;
    uint64_t inverses[GROUP];
    for (size_t first = begin * job.group; first < end * job.group; first += job.group) {
        size_t count = gather_group(scratch, &job, first);
        if (!invert_leading(inverses, &job, first, count)) {
            *job.defined = false;
            return;
        }
        for (size_t e = 0, next = 1; e < count; e = next++) {
            while (next < count && job.lengths[first + next] == job.lengths[first + e])
                next++;
            for (size_t i = 0; i < job.a.rows; i++)
                divide_step(&job, scratch, (alike){e * step, first + e, next - e, inverses + e}, i);
        }
    }
}

exm_status xm_word_batch_divide(bool *defined, const xm_planes *q, const xm_planes *r, xm_store *a,
                                xm_store *b, const size_t *lengths, const exm_ring *ring)
{
    atomic_bool all_units = true;
    word_batch job = {.c = *q, .r = *r, .lengths = lengths, .defined = &all_units};
    XM_TRY(run(&job, divide_groups, a, b, ring->bits, ring));
    *defined = all_units;
    return EXM_OK;
}
