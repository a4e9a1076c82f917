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
