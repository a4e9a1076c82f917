/* The inner loops of conversion. Signs are random, so they never branch on one. */
#include "flint/numbers.h"

#include <string.h>

#include "kernel/convert.h"

/* The limbs of a large fmpz are two loads away, so each is asked for this many entries early. */
enum { AHEAD = 12 };

XM_INLINE void look_ahead(const xm_fmpz *numbers, size_t left)
{
    if (left > (size_t)2 * AHEAD && xm_fmpz_mpz(numbers[2 * AHEAD]))
        __builtin_prefetch(xm_fmpz_mpz(numbers[2 * AHEAD]));
    if (left > AHEAD && xm_fmpz_mpz(numbers[AHEAD]))
        __builtin_prefetch(xm_fmpz_mpz(numbers[AHEAD])->_mp_d);
}

/* Integers of up to this many 32-bit limbs have loops of their own, unrolled. */
enum { NARROW = 10 };
#define EACH_NARROW(X) X(1) X(2) X(3) X(4) X(5) X(6) X(7) X(8) X(9) X(10)

/* The same view, with what the compiler may now take for constants. */
XM_INLINE xm_planes of_width(const xm_planes *row, size_t width)
{
    return (xm_planes){row->data, 1, row->cols, width, 4, 0, row->plane_stride};
}

/* Whether these are residues in plain words, as those of an fmpz_mod_mat are for a small n. */
static bool are_words(const long *numbers, size_t count, xm_flint_type type, const exm_ring *ring)
{
    if (type != XM_FMPZ_MOD || ring->bits > 62)
        return xm_flint_has_words(type);
    uint64_t seen = 0;
    for (size_t j = 0; j < count; j++)
        seen |= (uint64_t)numbers[j];
    return seen <= XM_FMPZ_MAX;
}

/* ---- One fmpz ---- */

/* The magnitude has `room` limbs, at least one, and the sign is 1 or -1. */
XM_INLINE void write_limbs(const xm_flint *flint, xm_fmpz *f, const mp_limb_t *limbs, size_t room,
                           int sign)
{
    size_t size = 1;
    for (size_t i = 1; i < room; i++)
        size = limbs[i] ? i + 1 : size;
    if (size == 1 && limbs[0] <= XM_FMPZ_MAX) {
        xm_fmpz_zero(flint, f);
        *f = sign * (long)limbs[0];
        return;
    }
    mpz_ptr z = xm_fmpz_mpz(*f);
    if (z && (size_t)z->_mp_alloc >= room)
        memcpy(z->_mp_d, limbs, room * sizeof *limbs); /* a constant size, where `room` is one */
    else if (z && (size_t)z->_mp_alloc >= size)
        memcpy(z->_mp_d, limbs, size * sizeof *limbs);
    else
        flint->set_limbs(f, limbs, (long)size);
    xm_fmpz_mpz(*f)->_mp_size = sign * (int)size;
}

void xm_fmpz_write(const xm_flint *flint, xm_fmpz *f, const mpz_t value)
{
    if (mpz_sgn(value) == 0)
        xm_fmpz_zero(flint, f);
    else
        write_limbs(flint, f, value->_mp_d, mpz_size(value), mpz_sgn(value));
}

/* Divides d by its gcd with n, and returns n divided by it: n itself, or `spare`. */
static mpz_srcptr cancel(mpz_t spare, mpz_srcptr n, mp_limb_t *d)
{
    mp_limb_t common = *d == 1 ? 1 : mpz_gcd_ui(NULL, n, *d);
    if (common == 1)
        return n;
    *d /= common;
    mpz_divexact_ui(spare, n, common);
    return spare;
}

void xm_fmpq_write(const xm_flint *flint, xm_fmpz *parts, mpz_srcptr n, mp_limb_t d, mp_limb_t e,
                   mpz_t spare)
{
    if (((unsigned __int128)d * e) >> 64 == 0) {
        d *= e;
        e = 1;
    }
    xm_fmpz_write(flint, parts, cancel(spare, cancel(spare, n, &d), &e));
    unsigned __int128 product = (unsigned __int128)d * e;
    write_limbs(flint, parts + 1, (mp_limb_t[]){(mp_limb_t)product, (mp_limb_t)(product >> 64)}, 2,
                1);
}

/* ---- Packing ---- */

/* Mod one limb, the compiler makes vectors of this. It returns 0 if a word was not reduced. */
XM_INLINE size_t pack_limbs(xm_planes row, const uint64_t *words, uint32_t n, size_t limb_size)
{
    uint32_t seen = 0, unreduced = 0;
    row.limb_size = limb_size;
    for (size_t j = 0; j < row.cols; j++) {
        uint32_t x = (uint32_t)words[j];
        unreduced |= (uint32_t)(words[j] >> 32) | (x >= n);
        x -= n & -(uint32_t)(x >= n - n / 2);
        seen |= x ^ xm_sign_of(x);
        xm_set_limb(&row, j, 0, x);
    }
    return unreduced ? 0 : xm_bit_length(seen) + 1;
}

/* For n <= 2^63 the compiler makes vectors of this too, since it compares only by signs. */
static size_t pack_two_limbs(const xm_planes *row, const uint64_t *restrict words, uint64_t n)
{
    uint32_t *restrict low = row->data, *restrict high = low + row->plane_stride;
    uint64_t most = n - n / 2 - 1, seen = 0, unreduced = 0;
    for (size_t j = 0, cols = row->cols; j < cols; j++) {
        uint64_t x = words[j];
        unreduced |= x | (n - 1 - x);
        x -= n & -((most - x) >> 63);
        seen |= x ^ x << 1;
        low[j] = (uint32_t)x;
        high[j] = (uint32_t)(x >> 32);
    }
    return unreduced >> 63 ? 0 : xm_max(xm_bit_length(seen), 1);
}

XM_INLINE size_t pack_any_words(xm_planes row, const uint64_t *words, uint64_t n)
{
    uint64_t bound = n - n / 2, seen = 0;
    for (size_t j = 0; j < row.cols; j++) {
        uint64_t x = words[j] < n ? words[j] : words[j] % n;
        x -= n & -(uint64_t)(x >= bound);
        seen |= x ^ -(x >> 63);
        xm_set_limb(&row, j, 0, (uint32_t)x);
        if (row.width > 1)
            xm_set_limb(&row, j, 1, (uint32_t)(x >> 32));
    }
    return xm_bit_length(seen) + 1;
}

static size_t pack_words(const xm_planes *row, const uint64_t *words, uint64_t n)
{
    if (row->width >= 2) {
        size_t bits = (n - 1) >> 63 ? 0 : pack_two_limbs(row, words, n);
        return bits ? bits : pack_any_words(of_width(row, 2), words, n);
    }
    size_t bits = n >> 32               ? 0
                  : row->limb_size == 1 ? pack_limbs(*row, words, (uint32_t)n, 1)
                                        : pack_limbs(*row, words, (uint32_t)n, 4);
    return bits ? bits : pack_any_words(*row, words, n);
}

XM_INLINE void put_magnitude(const xm_planes *row, size_t j, const mp_limb_t *limbs, size_t size,
                             bool negative)
{
    uint32_t *out = (uint32_t *)row->data + j;
    mp_limb_t flip = -(mp_limb_t)negative, carry = negative;
    for (size_t l = 0; l < row->width; l += 2) {
        mp_limb_t word = ((l / 2 < size ? limbs[l / 2] : 0) ^ flip) + carry;
        carry = word < carry;
        out[l * row->plane_stride] = (uint32_t)word;
        if (l + 1 < row->width)
            out[(l + 1) * row->plane_stride] = (uint32_t)(word >> 32);
    }
}

XM_INLINE size_t pack_integers(xm_planes row, const xm_fmpz *numbers)
{
    size_t widest = 1;
    uint64_t seen = 0; /* among the small ones */
    for (size_t j = 0; j < row.cols; j++) {
        look_ahead(numbers + j, row.cols - j);
        mpz_srcptr z = xm_fmpz_mpz(numbers[j]);
        if (!z) {
            uint64_t x = (uint64_t)numbers[j], sign = -(x >> 63);
            seen |= x ^ sign;
            put_magnitude(&row, j, &(mp_limb_t){(x ^ sign) - sign}, 1, sign);
            continue;
        }
        size_t size = mpz_size(z);
        if (size && 64 * (size - 1) + xm_bit_length(z->_mp_d[size - 1]) >= widest)
            widest = xm_max(widest, xm_mpz_bits(z));
        put_magnitude(&row, j, z->_mp_d, size, z->_mp_size < 0);
    }
    return xm_max(widest, xm_bit_length(seen) + 1);
}

/* For planes of one limb. The inner loop makes vectors, and serves if all its numbers fit. */
static size_t pack_short_integers(const xm_planes *row, const xm_fmpz *restrict numbers)
{
    enum { STRETCH = 128 };
    size_t widest = 1;
    for (size_t at = 0; at < row->cols; at += STRETCH) {
        const xm_planes part = xm_window(row, 0, at, 1, xm_min(STRETCH, row->cols - at));
        uint32_t *restrict limbs = part.data;
        uint64_t seen = 0;
        for (size_t j = 0; j < part.cols; j++) {
            uint64_t x = (uint64_t)numbers[at + j];
            seen |= x ^ x << 1;
            limbs[j] = (uint32_t)x;
        }
        widest = xm_max(widest, seen >> 32 ? pack_integers(of_width(&part, 1), numbers + at)
                                           : xm_bit_length(seen));
    }
    return widest;
}

static size_t pack_residues(const xm_planes *row, const xm_fmpz *numbers, const exm_ring *ring)
{
    size_t widest = 1;
    mpz_t spare;
    mpz_init(spare);
    for (size_t l = 0; l < row->width; l++)
        memset(xm_address(row, 0, l), 0, row->cols * row->limb_size);
    for (size_t j = 0; j < row->cols; j++) {
        if (numbers[j] == 0)
            continue;
        xm_small_mpz room;
        look_ahead(numbers + j, row->cols - j);
        mpz_srcptr value = xm_ring_centre(spare, ring, xm_fmpz_read(&room, numbers[j]));
        widest = xm_max(widest, xm_mpz_bits(value));
        xm_entry_set_mpz(row, j, value);
    }
    mpz_clear(spare);
    return widest;
}

size_t xm_pack_numbers(const xm_planes *row, const long *numbers, xm_flint_type type,
                       const exm_ring *ring)
{
    type = xm_traits_of(type)->number;
    if (are_words(numbers, row->cols, type, ring))
        return pack_words(row, (const uint64_t *)numbers, mpz_get_ui(ring->n));
    if (type == XM_FMPZ_MOD)
        return pack_residues(row, numbers, ring);
    switch (row->width) {
#define PACK(width)                                             \
    case width:                                                 \
        return (width) == 1 ? pack_short_integers(row, numbers) \
                            : pack_integers(of_width(row, width), numbers);
        EACH_NARROW(PACK)
    default:
        return pack_integers(*row, numbers);
    }
}

/* ---- Unpacking ---- */

XM_INLINE void unpack_any_words(uint64_t *words, xm_planes row, uint64_t n)
{
    for (size_t j = 0; j < row.cols; j++) {
        uint64_t x = xm_entry_word(&row, j, 0);
        uint32_t limb = xm_stored_limb(&row, j, 0); /* in 32 bits, the compiler makes vectors */
        words[j] = n >> 32 ? x + (n & -(x >> 63)) : limb + ((uint32_t)n & xm_sign_of(limb));
    }
}

static void unpack_words(uint64_t *words, const xm_planes *row, uint64_t n)
{
    if (row->width >= 2)
        unpack_any_words(words, of_width(row, 2), n);
    else if (row->width == 1 && row->limb_size == 4)
        unpack_any_words(words, of_width(row, 1), n);
    else if (row->width == 1)
        unpack_any_words(words, (xm_planes){row->data, 1, row->cols, 1, .limb_size = 1}, n);
    else
        memset(words, 0, row->cols * sizeof *words);
}

/* The magnitude of an entry in `size` limbs, which hold it. Returns whether it is negative. */
XM_INLINE bool get_magnitude(mp_limb_t *limbs, size_t size, const xm_planes *row, size_t j)
{
    mp_limb_t flip = xm_entry_word(row, j, size), carry = flip & 1;
    for (size_t i = 0; i < size; i++) {
        limbs[i] = (xm_entry_word(row, j, i) ^ flip) + carry;
        carry = limbs[i] < carry;
    }
    return flip;
}

XM_INLINE void unpack_integers(xm_fmpz *numbers, xm_planes row, const xm_flint *flint,
                               mp_limb_t *limbs, const mpz_t n)
{
    size_t size = xm_max(xm_div_up(row.width, 2), 1);
    for (size_t j = 0; j < row.cols; j++) {
        look_ahead(numbers + j, row.cols - j);
        bool negative = get_magnitude(limbs, size, &row, j);
        if (n && negative) {
            mpn_sub(limbs, n->_mp_d, n->_mp_size, limbs, (mp_size_t)size);
            write_limbs(flint, numbers + j, limbs, mpz_size(n), 1);
        } else {
            write_limbs(flint, numbers + j, limbs, size, 1 - 2 * negative);
        }
    }
}

/* The planes of residues are never wider than n. */
static void unpack_any(xm_fmpz *numbers, const xm_planes *row, const xm_flint *flint, const mpz_t n)
{
    mpz_t spare;
    mpz_init(spare);
    mp_limb_t *limbs = mpz_limbs_write(spare, (mp_size_t)xm_max(row->width / 2 + 1, mpz_size(n)));
    unpack_integers(numbers, *row, flint, limbs, mpz_sgn(n) ? n : NULL);
    mpz_clear(spare);
}

void xm_unpack_numbers(long *numbers, const xm_planes *row, const xm_view *view,
                       const exm_ring *ring)
{
    xm_flint_type type = xm_traits_of(view->type)->number;
    if (are_words(numbers, row->cols, type, ring)) {
        unpack_words((uint64_t *)numbers, row, mpz_get_ui(ring->n));
        return;
    }
    mp_limb_t limbs[NARROW / 2];
    switch (type == XM_FMPZ_MOD ? 0 : row->width) {
#define UNPACK(width)                                                             \
    case width:                                                                   \
        unpack_integers(numbers, of_width(row, width), view->flint, limbs, NULL); \
        break;
        EACH_NARROW(UNPACK)
    default:
        unpack_any(numbers, row, view->flint, ring->n);
    }
}
