/* Rings, their names, and centred residues. */
#include "ring/ring.h"

#include <stdlib.h>
#include <string.h>

#include "base/primes.h"
#include "ring/conway.h"
#include "ring/expression.h"

/* A ring whose scalars are integers mod n, with room for a name. */
static exm_status ring_new(exm_ring **result, const mpz_t n, size_t name_size)
{
    exm_ring *ring = xm_calloc(1, sizeof *ring);
    char *name = xm_malloc(name_size, 1);
    if (!ring || !name) {
        free(ring);
        free(name);
        return EXM_NO_MEMORY;
    }
    atomic_init(&ring->references, 1);
    mpz_init_set(ring->n, n);
    mpz_init(ring->bound);
    mpz_cdiv_q_2exp(ring->bound, n, 1);
    ring->power_of_two = mpz_popcount(n) == 1;
    ring->bits = mpz_sgn(n) ? mpz_sizeinbase(n, 2) - ring->power_of_two : 0;
    ring->limb_size = mpz_sgn(n) && ring->bits <= 8 ? 1 : 4;
    ring->name = name;
    *result = ring;
    return EXM_OK;
}

static exm_status new_residues(exm_ring **ring, const mpz_t n)
{
    XM_TRY(ring_new(ring, n, mpz_sizeinbase(n, 10) + sizeof "Z/-"));
    mpz_get_str(stpcpy((*ring)->name, "Z/"), 10, n);
    return EXM_OK;
}

exm_status exm_ring_new_mod(exm_ring **ring, const mpz_t n)
{
    XM_REQUIRE(ring);
    XM_REQUIRE(n);
    if (mpz_sgn(n) <= 0)
        return xm_fail(EXM_BAD_ARGUMENT, "a modulus must be at least 1");
    if (mpz_sizeinbase(n, 2) >= XM_MAX_BITS)
        return xm_fail(EXM_BAD_ARGUMENT, "a modulus must have fewer than 2^32 bits");
    exm_ring *made;
    XM_TRY(new_residues(&made, n));
    if (mpz_cmp_ui(n, 2) == 0 && new_residues(&made->unpacked, n) != EXM_OK) {
        exm_ring_free(made);
        return EXM_NO_MEMORY;
    }
    *ring = made;
    return EXM_OK;
}

const char *xm_scalar_name(xm_scalar scalar)
{
    static const char *const names[] = {"Z", "i32", "f32", "f64"};
    return names[scalar];
}

exm_status xm_ring_new_machine(exm_ring **ring, xm_scalar scalar)
{
    mp_limb_t modulus = scalar == XM_I32 ? (mp_limb_t)1 << 32 : 0;
    mpz_t n;
    XM_TRY(ring_new(ring, mpz_roinit_n(n, &modulus, 1), sizeof "i32"));
    memcpy((*ring)->name, xm_scalar_name(scalar), sizeof "i32");
    (*ring)->lanes = 1;
    (*ring)->scalar = scalar;
    return EXM_OK;
}

/* ---- Polynomial rings ---- */

/* Finds the degree of f over the base ring, and checks that f is monic there. */
static exm_status monic_degree(size_t *degree, const exm_ring *base, const xm_spoly *f)
{
    size_t d = 0;
    XM_EACH_MONOMIAL (t, f)
        if (!mpz_divisible_p(t->coeff, base->n) || xm_ring_is_trivial(base))
            d = t->power;
    if (d == 0 || d > XM_MAX_DEGREE)
        return xm_fail(EXM_BAD_ARGUMENT, "the modulus polynomial must have a degree of 1 to 2^24");
    mpz_t one;
    if (!mpz_congruent_p(xm_spoly_coeff(f, d), mpz_roinit_n(one, &(mp_limb_t){1}, 1), base->n)) {
        char leading[40];
        (void)gmp_snprintf(leading, sizeof leading, "%Zd", xm_spoly_coeff(f, d));
        return xm_fail(EXM_BAD_ARGUMENT,
                       "the modulus polynomial is not monic: its leading coefficient is %s",
                       leading);
    }
    *degree = d;
    return EXM_OK;
}

static exm_status set_modulus(exm_ring *ring, const xm_spoly *f, size_t degree)
{
    ring->degree = degree;
    for (const xm_monomial *t = f->terms; t->power < degree; t++)
        XM_TRY(xm_spoly_append(&ring->f, t->coeff, t->power));
    XM_EACH_MONOMIAL (t, &ring->f)
        mpz_set(t->coeff, xm_ring_centre(t->coeff, ring, t->coeff));
    xm_spoly_collect(&ring->f);
    if (xm_spoly_length(&ring->f) == 1 && mpz_cmpabs_ui(ring->f.terms->coeff, 1) == 0)
        ring->wrap = -mpz_sgn(ring->f.terms->coeff);
    return EXM_OK;
}

static char *write_power(char *at, const char *variable, size_t power)
{
    at = stpcpy(at, power > 0 ? variable : "");
    return power > 1 ? at + sprintf(at, "^%zu", power) : at;
}

/* A coefficient is centred, but n/2 is positive, as people write it mod 2. */
static exm_status write_modulus(exm_ring *ring)
{
    enum { TERM = sizeof "+*x^16777216" };
    size_t size = sizeof "()" + TERM;
    XM_EACH_MONOMIAL (t, &ring->f)
        size += mpz_sizeinbase(t->coeff, 10) + TERM;
    XM_TRY(xm_allocated(ring->f_text = xm_malloc(size, 1)));

    char *at = write_power(stpcpy(ring->f_text, "("), ring->variable, ring->degree);
    for (size_t t = ring->f.count; t-- > 0;) {
        mpz_srcptr c = ring->f.terms[t].coeff;
        size_t i = ring->f.terms[t].power;
        *at++ = mpz_sgn(c) > 0 || mpz_cmpabs(c, ring->bound) == 0 ? '+' : '-';
        mpz_t magnitude;
        mpz_roinit_n(magnitude, mpz_limbs_read(c), (mp_size_t)mpz_size(c));
        if (i == 0 || mpz_cmp_ui(magnitude, 1) != 0)
            at += gmp_sprintf(at, "%Zd%s", magnitude, i ? "*" : "");
        at = write_power(at, ring->variable, i);
    }
    memcpy(at, ")", sizeof ")");
    return EXM_OK;
}

exm_status xm_ring_is_conway(bool *is_conway, const exm_ring *ring)
{
    XM_SPOLY(conway);
    if (ring->degree > 1 && mpz_size(ring->n) == 1 && xm_ring_may_be_field(ring))
        XM_TRY(xm_conway_polynomial(&conway, ring->n, ring->degree));
    *is_conway = conway.count == ring->f.count + 1;
    for (size_t t = 0; *is_conway && t < ring->f.count; t++)
        *is_conway = conway.terms[t].power == ring->f.terms[t].power &&
                     mpz_congruent_p(conway.terms[t].coeff, ring->f.terms[t].coeff, ring->n);
    return EXM_OK;
}

/* Appends /(f), unless the ring is GF(q), however it was spelled. */
static exm_status name_quotient(exm_ring *ring)
{
    enum { LARGEST_IN_DECIMAL = 1 << 16, FIELD_NAME = sizeof "GF(18446744073709551557^16777216)" };
    bool is_conway = false;
    if (*ring->variable == XM_GENERATOR)
        XM_TRY(xm_ring_is_conway(&is_conway, ring));
    char *name = xm_realloc(ring->name, strlen(ring->name) + strlen(ring->f_text) + FIELD_NAME, 1);
    XM_TRY(xm_allocated(name));
    ring->name = name;
    if (!is_conway) {
        sprintf(strchr(name, '\0'), "/%s", ring->f_text);
        return EXM_OK;
    }
    ring->irreducibility = 1;
    XM_MPZ(order);
    mpz_pow_ui(order, ring->n, ring->degree);
    if (mpz_cmp_ui(order, LARGEST_IN_DECIMAL) <= 0)
        gmp_sprintf(name, "GF(%Zd)", order);
    else
        gmp_sprintf(name, "GF(%Zd^%zu)", ring->n, ring->degree);
    return EXM_OK;
}

static exm_status extend(exm_ring *ring, const exm_ring *base, const xm_spoly *f)
{
    ring->scalar = base->scalar;
    ring->base = xm_ring_keep(base);
    sprintf(stpcpy(ring->name, base->name), "[%s]", ring->variable);
    if (f) {
        size_t degree;
        XM_TRY(monic_degree(&degree, base, f));
        XM_TRY(set_modulus(ring, f, degree));
        XM_TRY(write_modulus(ring));
        XM_TRY(name_quotient(ring));
    }
    bool four_lanes = base->lanes && ring->degree == 4 && ring->wrap == 1;
    if (xm_ring_is_float(base) && !four_lanes)
        return xm_fail(EXM_BAD_ARGUMENT, "floats take only [x]/(x^4-1)");
    ring->lanes = four_lanes ? XM_LANES : 0;
    if (base->fractions)
        return xm_ring_new_poly(&ring->numerators, xm_ring_integers(), *ring->variable, f);
    if (base->base) {
        ring->stacked = xm_ring_keep(base->stacked);
        return xm_ring_new_poly(&ring->substituted, base->base, *ring->variable, NULL);
    }
    if (base->scalar == XM_I32) {
        XM_TRY(xm_ring_new_machine(&ring->stacked, XM_I32));
        ring->stacked->lanes = 0;
    } else if (base->scalar == XM_INTEGER) {
        ring->stacked = xm_ring_keep(base->unpacked ? base->unpacked : base);
    }
    return EXM_OK;
}

exm_status xm_ring_new_poly(exm_ring **ring, const exm_ring *base, char variable, const xm_spoly *f)
{
    exm_ring *made;
    XM_TRY(ring_new(&made, base->n, strlen(base->name) + sizeof "[x]"));
    *made->variable = variable;
    exm_status status = extend(made, base, f);
    if (status == EXM_OK && base->unpacked && made->degree > 1 && made->degree <= XM_PACKED_DEGREE)
        status = xm_ring_new_poly(&made->unpacked, base->unpacked, variable, f);
    if (status == EXM_OK)
        *ring = made;
    else
        exm_ring_free(made);
    return status;
}

exm_status xm_ring_new_conway(exm_ring **ring, const exm_ring *base, char variable, size_t degree)
{
    XM_SPOLY(f);
    XM_TRY(xm_conway_polynomial(&f, base->n, degree));
    if (f.count == 0)
        return xm_fail(EXM_UNSUPPORTED,
                       "the Conway polynomial of degree %zu over %.60s is not known here; name an "
                       "irreducible f, as in GF(p)[a]/(f)",
                       degree, base->name);
    return xm_ring_new_poly(ring, base, variable, &f);
}

exm_status xm_ring_new_over(exm_ring **ring, const exm_ring *base, const exm_ring *like)
{
    if (!like->base) {
        *ring = xm_ring_keep(base);
        return EXM_OK;
    }
    XM_SPOLY(f);
    mpz_t one;
    mpz_roinit_n(one, &(mp_limb_t){1}, 1);
    XM_TRY(xm_spoly_append_multiple(&f, &like->f, one, 0));
    XM_TRY(xm_spoly_append(&f, one, like->degree));
    return xm_ring_new_poly(ring, base, *like->variable, like->degree ? &f : NULL);
}

const char *exm_ring_variable(const exm_ring *ring)
{
    return ring && ring->base ? ring->variable : NULL;
}

const char *xm_ring_modulus_text(const exm_ring *ring)
{
    return ring->f_text;
}

const exm_ring *exm_ring_base(const exm_ring *ring)
{
    return ring ? ring->base : NULL;
}

size_t exm_ring_degree(const exm_ring *ring)
{
    return ring ? ring->degree : 0;
}

exm_status exm_ring_modulus_coeff(mpz_t value, const exm_ring *ring, size_t power)
{
    XM_REQUIRE(value);
    XM_REQUIRE(ring);
    if (ring->degree == 0)
        return xm_fail(EXM_BAD_ARGUMENT, "%.100s has no modulus polynomial", ring->name);
    if (power < ring->degree)
        mpz_set(value, xm_spoly_coeff(&ring->f, power));
    else
        mpz_set_ui(value, power == ring->degree);
    xm_ring_lift(value, ring);
    return EXM_OK;
}

/* ---- Any ring ---- */

static mp_limb_t zero;

#define LASTING_RING(its_name, has_fractions)                                        \
    {                                                                                \
        .references = 1, .fractions = (has_fractions), .name = (its_name),           \
        .n = MPZ_ROINIT_N(&zero, 0), .bound = MPZ_ROINIT_N(&zero, 0), .limb_size = 4 \
    }

const exm_ring *xm_ring_integers(void)
{
    static exm_ring integers = LASTING_RING("Z", false);
    return &integers;
}

const exm_ring *xm_ring_rationals(void)
{
    static exm_ring rationals = LASTING_RING("Q", true);
    return &rationals;
}

exm_ring *xm_ring_keep(const exm_ring *ring)
{
    exm_ring *kept = (exm_ring *)ring; /* only the count changes */
    atomic_fetch_add(&kept->references, 1);
    return kept;
}

void exm_ring_free(exm_ring *ring)
{
    if (!ring || atomic_fetch_sub(&ring->references, 1) > 1)
        return;
    mpz_clears(ring->n, ring->bound, NULL);
    xm_spoly_clear(&ring->f);
    exm_ring_free(ring->base);
    exm_ring_free(ring->stacked);
    exm_ring_free(ring->numerators);
    exm_ring_free(ring->substituted);
    exm_ring_free(ring->unpacked);
    free(ring->f_text);
    free(ring->name);
    free(ring);
}

const char *exm_ring_name(const exm_ring *ring)
{
    return ring ? ring->name : "";
}

exm_status exm_ring_modulus(mpz_t n, const exm_ring *ring)
{
    XM_REQUIRE(n);
    XM_REQUIRE(ring);
    mpz_set(n, ring->n);
    return EXM_OK;
}

int exm_ring_equal(const exm_ring *a, const exm_ring *b)
{
    return a == b || (a && b && strcmp(a->name, b->name) == 0);
}

bool xm_ring_may_be_field(const exm_ring *ring)
{
    if (ring->primality == 0)
        ((exm_ring *)ring)->primality = xm_is_probable_prime(ring->n) ? 1 : -1;
    return ring->primality > 0;
}

mpz_srcptr xm_ring_centre(mpz_t spare, const exm_ring *ring, const mpz_t value)
{
    if (!xm_ring_is_modular(ring) || mpz_cmpabs(value, ring->bound) < 0)
        return value;
    if (mpz_sgn(value) < 0 || mpz_cmp(value, ring->n) >= 0) {
        if (mpz_size(ring->n) == 1) /* mpz_mod would find the quotient too */
            mpz_mod_ui(spare, value, mpz_get_ui(ring->n));
        else
            mpz_mod(spare, value, ring->n);
        if (mpz_cmp(spare, ring->bound) < 0)
            return spare;
        value = spare;
    }
    mpz_sub(spare, value, ring->n);
    return spare;
}

void xm_ring_lift(mpz_t value, const exm_ring *ring)
{
    if (mpz_sgn(value) < 0 && ring->scalar == XM_INTEGER && xm_ring_is_modular(ring))
        mpz_add(value, value, ring->n);
}
