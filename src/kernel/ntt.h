/* The steps of a product by number-theoretic transforms, as the back ends take them, and the
 * arithmetic that they share. Compiles as C and as CUDA.
 *
 *     limb planes --split--> sequences --forward, multiply, inverse--> sequences --join--> planes
 *
 * An entry is one long sequence of points: chunk j of coefficient c is point c * slots + j. That is
 * cut into pieces of `step` points, and each piece is transformed modulo each prime.
 */
#ifndef XM_KERNEL_NTT_H
#define XM_KERNEL_NTT_H

#include "exactmat.h"
#include "kernel/planes.h"

enum {
    XM_NTT_PRIMES = 12, /* each is below 2^30, so that a word holds anything below 4p */
    XM_NTT_LIMBS = 10,  /* the most in a chunk */
    XM_NTT_MIN_LEVELS = 8,
    XM_NTT_MAX_LEVELS = 20,
    XM_NTT_TILE_LEVELS = 12, /* what a GPU's block transforms by itself */
    XM_NTT_RUN = 32,         /* points: steps and segments are multiples of this */
    XM_NTT_HALO = 4,         /* points before a segment that estimate its carry ("seams") */
    XM_NTT_FOLD = 8          /* products that a 64-bit sum takes between folds ("lazy sums") */
};

/* ---- Arithmetic mod p ---- */

/* A constant w < p, with floor(2^32 w / p) for Shoup's product. */
typedef struct {
    uint32_t w, quotient;
} xm_factor;

/* What depends on the primes alone, and on the ring. The jobs point to it in the host's memory. */
typedef struct {
    uint32_t p[XM_NTT_PRIMES];
    uint32_t inverse[XM_NTT_PRIMES];                  /* 1/p mod 2^32 */
    xm_factor power[XM_NTT_PRIMES][XM_NTT_LIMBS + 1]; /* 2^(32 l) */

    /* The explicit CRT, where M is the primes' product. `scale` also undoes the length of the
     * transform and Montgomery's factor. The weights are the limbs of each M/p, and last of -M. */
    xm_factor scale[XM_NTT_PRIMES];
    uint32_t reciprocal[XM_NTT_PRIMES]; /* floor(2^39 / p) */
    uint32_t weight[XM_NTT_PRIMES + 1][XM_NTT_PRIMES];
} xm_ntt_constants;

/* The sum of (y >> 15) reciprocal estimates that of y/p in this many bits ("CRT quotient"). */
enum { XM_NTT_DROPPED_BITS = 15, XM_NTT_FRACTION_BITS = 24 };

/* ---- Sequences ---- */

/* Residues as [prime][entry][piece][point]. The order of a transformed sequence's points is the
 * back end's own. */
typedef struct {
    uint32_t *data;
    size_t entries, pieces;
    size_t prime_stride; /* a multiple of 2^XM_NTT_TILE_LEVELS */
    size_t filled;       /* before a forward transform, the points from here on count as zero */
} xm_sequences;

/* What all the steps of one product share. */
typedef struct {
    const xm_ntt_constants *constants;
    unsigned primes, levels;
    size_t chunk, slots, step;

    /* For each prime, four arrays of 2^(levels - 1) words: the root by which block j of any level
     * is split, its quotient, and the same for the root's inverse. */
    const uint32_t *roots;
} xm_ntt;

XM_INLINE uint32_t *xm_sequence(const xm_ntt *ntt, const xm_sequences *s, size_t prime,
                                size_t entry, size_t piece)
{
    return s->data + prime * s->prime_stride + ((entry * s->pieces + piece) << ntt->levels);
}

typedef struct {
    const uint32_t *w, *quotient;
} xm_roots;

XM_INLINE xm_roots xm_roots_of(const xm_ntt *ntt, size_t prime, bool inverse)
{
    size_t half = (size_t)1 << (ntt->levels - 1);
    const uint32_t *w = ntt->roots + (4 * prime + (inverse ? 2 : 0)) * half;
    xm_roots roots = {w, w + half};
    return roots;
}

/* ---- Entries ---- */

/* Polynomials in limb planes. Entry e is number first + e of `planes`, counted along the rows. */
typedef struct {
    xm_planes planes; /* of coefficient 0 */
    size_t first;
    size_t length, coefficient_stride;

    /* A coefficient is `chunks` unsigned numbers of `limbs` limbs, followed by its sign. */
    size_t chunks, limbs;
} xm_ntt_entries;

XM_INLINE size_t xm_ntt_at(const xm_ntt_entries *x, size_t entry)
{
    size_t index = x->first + entry;
    return xm_at(&x->planes, index / x->planes.cols, index % x->planes.cols);
}

XM_INLINE size_t xm_ntt_points(const xm_ntt *ntt, const xm_ntt_entries *x)
{
    return (x->length - 1) * ntt->slots + x->chunks;
}

/* ---- Pointwise products ---- */

/* C = A B, or C += A B, at each point of each member; pieces multiply as polynomials do. It takes
 * residues below p, and gives them below 2p and divided by 2^32. */
typedef struct {
    xm_sequences c, a, b;
    size_t members, m, k, n;
    size_t a_row_stride, a_col_stride, b_member_stride; /* in entries */
    bool accumulate;
} xm_pointwise;

/* The pieces of A that have a part in one of C are first..end-1. */
XM_INLINE size_t xm_first_piece(const xm_pointwise *pointwise, size_t piece)
{
    return piece + 1 - xm_min(piece + 1, pointwise->b.pieces);
}

XM_INLINE size_t xm_end_piece(const xm_pointwise *pointwise, size_t piece)
{
    return xm_min(piece + 1, pointwise->a.pieces);
}

/* A GPU may multiply square tiles on its tensor cores, so many terms at a time and at most. */
enum { XM_NTT_TILE_SIDE = 32, XM_NTT_TILE_TERMS = 16, XM_NTT_TILE_DEPTH = 8192 };

/* The time that this takes, as a share of that without them, or 1 where it gains nothing. A piece
 * of C is a sum of up to `pieces` products. */
XM_INLINE double xm_share_by_tiles(size_t m, size_t k, size_t n, size_t pieces)
{
    const double full_tile = 0.52, terms_of_results = 8;
    double padded = (double)xm_round_up(m, XM_NTT_TILE_SIDE) *
                    (double)xm_round_up(n, XM_NTT_TILE_SIDE) *
                    ((double)xm_round_up(k, XM_NTT_TILE_TERMS) + terms_of_results);
    double share = full_tile * padded / ((double)m * (double)k * (double)n);
    return share < 1 && k * pieces <= XM_NTT_TILE_DEPTH ? share : 1;
}

/* ---- Carries ("seams") ----
 * An entry's points are joined in segments, all at once. Each starts from an estimate of the carry
 * into it, which may be off by one, and a second pass settles the difference. */

typedef struct {
    uint32_t in, out;  /* the low limbs of the carry that it assumed, and of the one that it left */
    uint32_t all, any; /* the AND and the OR of its limbs; 0 and ~0 if a coefficient ends in it */
} xm_seam;

typedef struct {
    xm_ntt_entries c;
    xm_sequences from;
    xm_seam *seams; /* [segment][entry]; there is room for segments of XM_NTT_RUN points */
} xm_join;

/* Whether a carry of 1 or -1 runs through the whole segment. */
XM_INLINE bool xm_seam_passes(const xm_seam *seam, int32_t carry)
{
    return carry > 0 ? seam->all == UINT32_MAX : carry < 0 && seam->any == 0;
}

/* Corrects segments first..end-1, of `size` points each, of an entry. first > 0. */
XM_INLINE void xm_settle_seams(const xm_ntt *ntt, const xm_join *join, size_t size, size_t entry,
                               size_t first, size_t end)
{
    const xm_planes *c = &join->c.planes;
    const xm_seam *seams = join->seams + entry;
    size_t stride = join->from.entries, s = first - 1;
    while (s > 0 && (xm_seam_passes(&seams[s * stride], 1) || seams[s * stride].any == 0))
        s--;

    for (int32_t carry = 0; ++s < end;) {
        const xm_seam *before = &seams[(s - 1) * stride];
        carry = (xm_seam_passes(before, carry) ? carry : 0) +
                (int32_t)(before->out - seams[s * stride].in);
        if (s < first || carry == 0)
            continue;
        size_t slot = s * size % ntt->slots;
        size_t at = xm_ntt_at(&join->c, entry) + s * size / ntt->slots * join->c.coefficient_stride;
        size_t stop = slot + size < ntt->slots ? (slot + size) * ntt->chunk : SIZE_MAX;
        for (size_t l = slot * ntt->chunk; l < xm_min(stop, c->width); l++) {
            uint32_t limb = xm_stored_limb(c, at, l);
            xm_set_limb(c, at, l, limb + (uint32_t)carry);
            if (limb != (carry > 0 ? UINT32_MAX : 0))
                break;
        }
    }
}

/* ---- The primitives ---- */

struct xm_backend;

typedef struct {
    /* Writes the first `filled` points of each piece, below 2p. */
    exm_status (*split)(struct xm_backend *backend, const xm_ntt *ntt, const xm_sequences *to,
                        const xm_ntt_entries *from);

    /* In place, from residues below 2p. They come out below p, or below 2p from the inverse. */
    exm_status (*transform)(struct xm_backend *backend, const xm_ntt *ntt, const xm_sequences *s,
                            bool inverse);

    exm_status (*multiply)(struct xm_backend *backend, const xm_ntt *ntt, const xm_pointwise *job);

    /* Both forward transforms, the product of each sequence of A by its fellow in B, and the
     * inverse, in one pass and into A. A GPU takes at most XM_NTT_TILE_LEVELS levels. */
    exm_status (*convolve)(struct xm_backend *backend, const xm_ntt *ntt, const xm_sequences *a,
                           const xm_sequences *b);

    /* Adds up the pieces where they overlap, applies the CRT, and carries. */
    exm_status (*join)(struct xm_backend *backend, const xm_ntt *ntt, const xm_join *job);
} xm_ntt_primitives;

#endif
