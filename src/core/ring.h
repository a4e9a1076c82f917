/* Rings, and the centred form in which their elements are stored. */
#ifndef XM_CORE_RING_H
#define XM_CORE_RING_H

#include <stdatomic.h>

#include "core/planes.h"
#include "core/status.h"

struct exm_ring {
    atomic_size_t references;
    mpz_t n;           /* 0 for Z */
    mpz_t bound;       /* ceil(n/2) */
    size_t bits;       /* that hold every centred residue, or 0..n-1; 0 for Z and for Z/1 */
    bool power_of_two; /* n = 2^bits */
    size_t limb_size;
    char *name;
};

/* Z, which lasts for good. */
const exm_ring *xm_ring_integers(void);

exm_ring *xm_ring_keep(const exm_ring *ring);

static inline bool xm_ring_is_modular(const exm_ring *ring)
{
    return mpz_sgn(ring->n) != 0;
}

/* Z/1, whose matrices are all zero, and so never have planes. */
static inline bool xm_ring_is_trivial(const exm_ring *ring)
{
    return xm_ring_is_modular(ring) && ring->bits == 0;
}

/* Whether every signed number of `bits` bits is already in centred form. */
static inline bool xm_ring_holds(const exm_ring *ring, size_t bits)
{
    return !xm_ring_is_modular(ring) || bits < ring->bits + ring->power_of_two;
}

/* The centred form of any integer: `value` itself, or `spare` set to it. */
mpz_srcptr xm_ring_centre(mpz_t spare, const exm_ring *ring, const mpz_t value);

/* Turns a centred residue into one in 0..n-1. */
void xm_ring_lift(mpz_t value, const exm_ring *ring);

#endif
