/* Between sign and magnitude, as GMP has them, and two's complement. */
#include "core/convert.h"

_Static_assert(GMP_NUMB_BITS == 64, "a GMP limb is two of ours");

void xm_entry_get_mpz(mpz_t value, const xm_planes *planes, size_t at)
{
    size_t words = xm_div_up(xm_max(planes->width, 1), 2);
    bool negative = xm_limb(planes, at, planes->width) != 0, carry = negative;
    mp_limb_t flip = -(mp_limb_t)negative, *magnitude = mpz_limbs_write(value, (mp_size_t)words);
    for (size_t i = 0; i < words; i++)
        carry = __builtin_add_overflow(xm_entry_word(planes, at, i) ^ flip, carry, &magnitude[i]);
    mpz_limbs_finish(value, negative ? -(mp_size_t)words : (mp_size_t)words);
}

void xm_entry_set_mpz(const xm_planes *planes, size_t at, const mpz_t value)
{
    const mp_limb_t *magnitude = mpz_limbs_read(value);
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
 */

enum { STRETCH = 64 }; /* words */

/* Words begin..end-1 of an entry, each XORed with `flip`. */
static void gather(mp_limb_t *restrict words, const xm_planes *planes, size_t at, size_t begin,
                   size_t end, mp_limb_t flip)
{
    const uint32_t *limbs = (const uint32_t *)planes->data + at;
    size_t stride = planes->plane_stride;
    for (size_t i = begin; i < end; i++)
        words[i] = ((uint64_t)limbs[(2 * i + 1) * stride] << 32 | limbs[2 * i * stride]) ^ flip;
}

void xm_run_get_mpz(mpz_ptr values, const xm_planes *planes, size_t at, size_t count)
{
    size_t whole = planes->width / 2;
    mp_limb_t *magnitudes[XM_CONVERT_RUN], flips[XM_CONVERT_RUN];
    for (size_t j = 0; j < count; j++) {
        magnitudes[j] = mpz_limbs_write(values + j, (mp_size_t)whole + 1);
        flips[j] = xm_entry_word(planes, at + j, whole + 1);
        magnitudes[j][whole] = xm_entry_word(planes, at + j, whole) ^ flips[j];
    }
    for (size_t i = 0; i < whole; i += STRETCH)
        for (size_t j = 0; j < count; j++)
            gather(magnitudes[j], planes, at + j, i, xm_min(i + STRETCH, whole), flips[j]);
    for (size_t j = 0; j < count; j++) {
        mp_size_t size = (mp_size_t)whole + 1;
        mpn_add_1(magnitudes[j], magnitudes[j], size, flips[j] & 1);
        mpz_limbs_finish(values + j, flips[j] ? -size : size);
    }
}

/* Word i of a value in two's complement, given the index of its lowest word that is not zero. */
static mp_limb_t twos_complement(const mpz_t value, size_t lowest, size_t i)
{
    mp_limb_t word = mpz_getlimbn(value, (mp_size_t)i);
    return mpz_sgn(value) >= 0 ? word : i <= lowest ? -word : ~word;
}

static void scatter(const xm_planes *planes, size_t at, const mpz_t value, size_t lowest,
                    size_t begin, size_t end)
{
    uint32_t *restrict limbs = (uint32_t *)planes->data + at;
    const mp_limb_t *magnitude = mpz_limbs_read(value), flip = -(mp_limb_t)(mpz_sgn(value) < 0);
    size_t stride = planes->plane_stride, plain_end = xm_min(end, mpz_size(value));
    for (size_t i = begin; i < end;) {
        for (; i > lowest && i < plain_end; i++) {
            limbs[2 * i * stride] = (uint32_t)(magnitude[i] ^ flip);
            limbs[(2 * i + 1) * stride] = (uint32_t)((magnitude[i] ^ flip) >> 32);
        }
        if (i < end) {
            mp_limb_t word = twos_complement(value, lowest, i);
            limbs[2 * i * stride] = (uint32_t)word;
            limbs[(2 * i++ + 1) * stride] = (uint32_t)(word >> 32);
        }
    }
}

void xm_run_set_mpz(const xm_planes *planes, size_t at, mpz_srcptr values, size_t count)
{
    size_t whole = planes->width / 2, lowest[XM_CONVERT_RUN];
    for (size_t j = 0; j < count; j++) {
        size_t i = 0;
        while (i < mpz_size(values + j) && mpz_getlimbn(values + j, (mp_size_t)i) == 0)
            i++;
        lowest[j] = i;
        if (planes->width % 2)
            xm_set_limb(planes, at + j, 2 * whole, (uint32_t)twos_complement(values + j, i, whole));
    }
    for (size_t i = 0; i < whole; i += STRETCH)
        for (size_t j = 0; j < count; j++)
            scatter(planes, at + j, values + j, lowest[j], i, xm_min(i + STRETCH, whole));
}

size_t xm_mpz_bits(const mpz_t value)
{
    size_t words = mpz_size(value);
    if (words == 0)
        return 1;
    mp_limb_t top = mpz_getlimbn(value, (mp_size_t)words - 1);
    size_t bits = 64 * (words - 1) + xm_bit_length(top);
    bool most_negative =
        mpz_sgn(value) < 0 && !(top & (top - 1)) && mpz_scan1(value, 0) == bits - 1;
    return most_negative ? bits : bits + 1;
}
