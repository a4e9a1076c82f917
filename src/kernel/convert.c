/* Between sign and magnitude, as GMP has them, and two's complement. */
#include "kernel/convert.h"

#include <stdlib.h>
#include <string.h>

#include "base/square.h"

_Static_assert(GMP_NUMB_BITS == 64, "a GMP limb is two of ours");

/* As mpz_limbs_write and mpz_limbs_finish, whose calls cost as much as a narrow entry's limbs. */
static inline mp_limb_t *room_for(mpz_t value, size_t words)
{
    return (size_t)value->_mp_alloc >= words ? value->_mp_d
                                             : mpz_limbs_write(value, (mp_size_t)words);
}

static inline void finish(mpz_t value, size_t words, mp_limb_t flip)
{
    while (words > 0 && value->_mp_d[words - 1] == 0)
        words--;
    value->_mp_size = (int)((words ^ flip) - flip);
}

void xm_entry_get_mpz(mpz_t value, const xm_planes *planes, size_t at)
{
    size_t words = xm_div_up(xm_max(planes->width, 1), 2);
    bool negative = xm_limb(planes, at, planes->width) != 0, carry = negative;
    mp_limb_t flip = -(mp_limb_t)negative, *magnitude = room_for(value, words);
    for (size_t i = 0; i < words; i++)
        carry = __builtin_add_overflow(xm_entry_word(planes, at, i) ^ flip, carry, &magnitude[i]);
    finish(value, words, flip);
}

void xm_entry_set_mpz(const xm_planes *planes, size_t at, const mpz_t value)
{
    const mp_limb_t *magnitude = value->_mp_d;
    size_t words = mpz_size(value);
    bool carry = mpz_sgn(value) < 0;
    mp_limb_t flip = -(mp_limb_t)carry;
    for (size_t l = 0; l < planes->width; l += 2) {
        mp_limb_t word = l / 2 < words ? magnitude[l / 2] : 0;
        carry = __builtin_add_overflow(word ^ flip, carry, &word);
        xm_set_limb(planes, at, l, (uint32_t)word);
        if (l + 1 < planes->width)
            xm_set_limb(planes, at, l + 1, (uint32_t)(word >> 32));
    }
}

void xm_limbs_set_mpz(uint32_t *limbs, size_t width, const mpz_t value)
{
    xm_entry_set_mpz(&(xm_planes){limbs, 1, 1, width, sizeof *limbs, 1, 1}, 0, value);
}

/* ---- Runs ----
 * They go by stretches of a few planes, whose lines stay in cache while each entry takes its part.
 * A negative number has its bits flipped on the way, and 1 added afterwards, whose carry seldom
 * goes far. Nothing else branches on a sign, since signs follow no pattern. */

enum { STRETCH = 64 }; /* words */

/* Four limbs of each of four entries are transposed at once. */
enum { SIDE = 4, SIDE_WORDS = SIDE / 2 };
typedef xm_four_limbs line;

static inline line load_line(const void *from)
{
    line x;
    memcpy(&x, from, sizeof x);
    return x;
}

/* Words begin..end-1 of SIDE entries. */
static inline void gather_squares(mp_limb_t *const words[SIDE], const uint32_t *limbs,
                                  size_t stride, line flips, size_t begin, size_t end)
{
    mp_limb_t *to[SIDE] = {words[0], words[1], words[2], words[3]};
    limbs += 2 * begin * stride;
    for (size_t i = begin; i < end; i += SIDE_WORDS, limbs += SIDE * stride) {
        line x[SIDE];
#pragma GCC unroll 4
        for (size_t k = 0; k < SIDE; k++)
            x[k] = load_line(limbs + k * stride) ^ flips;
        xm_transpose_square(x);
#pragma GCC unroll 4
        for (size_t k = 0; k < SIDE; k++)
            memcpy(to[k] + i, &x[k], sizeof *x);
    }
}

static inline mp_limb_t as_word(uint32_t flip)
{
    return (mp_limb_t)(int64_t)(int32_t)flip;
}

static inline void gather(mp_limb_t *words, const uint32_t *limbs, size_t stride, mp_limb_t flip,
                          size_t begin, size_t end)
{
    limbs += 2 * begin * stride;
    for (size_t i = begin; i < end; i++, limbs += 2 * stride)
        words[i] = ((uint64_t)limbs[stride] << 32 | limbs[0]) ^ flip;
}

void xm_run_get_mpz(mpz_ptr values, const xm_planes *planes, size_t at, size_t count)
{
    const xm_planes p = *planes;
    size_t words = xm_div_up(xm_max(p.width, 1), 2), paired = p.width / SIDE * SIDE_WORDS;
    mp_limb_t *magnitudes[XM_CONVERT_RUN];
    uint32_t flips[XM_CONVERT_RUN];
    for (size_t j = 0; j < count; j++) {
        magnitudes[j] = room_for(values + j, words);
        flips[j] = xm_limb(&p, at + j, p.width);
    }
    for (size_t i = 0; i < paired; i += STRETCH) {
        const uint32_t *limbs = (const uint32_t *)p.data + at;
        size_t j = 0, end = xm_min(i + STRETCH, paired);
        for (; j + SIDE <= count; j += SIDE)
            gather_squares(magnitudes + j, limbs + j, p.plane_stride, load_line(flips + j), i, end);
        for (; j < count; j++)
            gather(magnitudes[j], limbs + j, p.plane_stride, as_word(flips[j]), i, end);
    }
    for (size_t j = 0; j < count; j++) {
        mp_limb_t flip = as_word(flips[j]), *word = magnitudes[j];
        for (size_t i = paired; i < words; i++)
            word[i] = xm_entry_word(&p, at + j, i) ^ flip;
        while (__builtin_add_overflow(*word, flip & 1, word)) /* the top bit is clear */
            word++;
        finish(values + j, words, flip);
    }
}

static inline void scatter_squares(uint32_t *limbs, size_t stride, mpz_srcptr values, line flips,
                                   size_t begin, size_t end)
{
    const mp_limb_t *from[SIDE] = {values[0]._mp_d, values[1]._mp_d, values[2]._mp_d,
                                   values[3]._mp_d};
    limbs += 2 * begin * stride;
    for (size_t i = begin; i < end; i += SIDE_WORDS, limbs += SIDE * stride) {
        line x[SIDE];
#pragma GCC unroll 4
        for (size_t k = 0; k < SIDE; k++)
            x[k] = load_line(from[k] + i);
        xm_transpose_square(x);
#pragma GCC unroll 4
        for (size_t k = 0; k < SIDE; k++) {
            x[k] ^= flips;
            memcpy(limbs + k * stride, &x[k], sizeof *x);
        }
    }
}

static inline void scatter(uint32_t *limbs, size_t stride, const mpz_t value, mp_limb_t flip,
                           size_t begin, size_t end)
{
    limbs += 2 * begin * stride;
    const mpz_t copy = {*value}; /* which no store can alias */
    for (size_t i = begin; i < end; i++, limbs += 2 * stride) {
        mp_limb_t word = mpz_getlimbn(copy, (mp_size_t)i) ^ flip;
        limbs[0] = (uint32_t)word;
        limbs[stride] = (uint32_t)(word >> 32);
    }
}

void xm_run_set_mpz(const xm_planes *planes, size_t at, mpz_srcptr values, size_t count)
{
    const xm_planes p = *planes;
    size_t whole = p.width / 2, shortest[XM_CONVERT_RUN / SIDE];
    uint32_t flips[XM_CONVERT_RUN];
    for (size_t j = 0; j < count; j++) {
        flips[j] = xm_sign_of((uint32_t)values[j]._mp_size);
        shortest[j / SIDE] = xm_min(j % SIDE ? shortest[j / SIDE] : whole, mpz_size(values + j));
    }
    for (size_t i = 0; i < whole; i += STRETCH) {
        uint32_t *limbs = (uint32_t *)p.data + at;
        size_t end = xm_min(i + STRETCH, whole);
        for (size_t j = 0; j < count; j += SIDE) {
            size_t done = i;
            if (j + SIDE <= count && shortest[j / SIDE] > i) {
                done = xm_min(end, shortest[j / SIDE] / SIDE_WORDS * SIDE_WORDS);
                scatter_squares(limbs + j, p.plane_stride, values + j, load_line(flips + j), i,
                                done);
            }
            for (size_t k = j; done < end && k < xm_min(j + SIDE, count); k++)
                scatter(limbs + k, p.plane_stride, values + k, as_word(flips[k]), done, end);
        }
    }
    for (size_t j = 0; j < count; j++) {
        if (p.width % 2)
            xm_set_limb(&p, at + j, 2 * whole,
                        (uint32_t)mpz_getlimbn(values + j, (mp_size_t)whole) ^ flips[j]);
        uint32_t carry = flips[j] & 1, limb;
        for (size_t l = 0; l < p.width; l++) {
            carry = __builtin_add_overflow(xm_stored_limb(&p, at + j, l), carry, &limb);
            xm_set_limb(&p, at + j, l, limb);
            if (!carry)
                break;
        }
    }
}

size_t xm_mpz_bits(const mpz_t value)
{
    /* GMP's accessors branch on the sign, which is as good as random. */
    size_t words = (size_t)abs(value->_mp_size);
    if (words == 0)
        return 1;
    mp_limb_t top = value->_mp_d[words - 1];
    size_t bits = 64 * (words - 1) + xm_bit_length(top);
    bool most_negative =
        !(top & (top - 1)) && mpz_sgn(value) < 0 && mpz_scan1(value, 0) == bits - 1;
    return most_negative ? bits : bits + 1;
}
