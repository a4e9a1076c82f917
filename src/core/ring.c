/* Rings, their names, and centred residues. */
#include "core/ring.h"

#include <stdlib.h>
#include <string.h>

#include "core/expression.h"

static exm_status ring_new(exm_ring **result, const mpz_t n)
{
    exm_ring *ring = xm_calloc(1, sizeof *ring);
    char *name = xm_malloc(mpz_sizeinbase(n, 10) + sizeof "Z/-", 1);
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
    ring->bits = mpz_sizeinbase(n, 2) - ring->power_of_two;
    ring->limb_size = ring->bits <= 8 ? 1 : 4;
    ring->name = memcpy(name, "Z/", sizeof "Z/");
    mpz_get_str(name + 2, 10, n);
    *result = ring;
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
    return ring_new(ring, n);
}

/* Reads a spec with no space around it. Z gives n = 0. */
static exm_status parse_modulus(mpz_t n, const char *spec)
{
    bool field = strncmp(spec, "GF(", 3) == 0 && spec[strlen(spec) - 1] == ')';
    if (strcmp(spec, "Z") == 0)
        return EXM_OK;
    if (strstr(spec, "[x]") || strcmp(spec, "Q") == 0 || strcmp(spec, "i32") == 0 ||
        strcmp(spec, "f32") == 0 || strcmp(spec, "f64") == 0)
        return xm_fail(EXM_UNSUPPORTED, "this version has only Z, Z/n and GF(p)");
    if (!field && strncmp(spec, "Z/", 2) != 0)
        return xm_fail(EXM_PARSE_ERROR, "expected Z, Z/n or GF(p)");

    XM_TRY(xm_parse_expression(n, spec + 2));
    if (mpz_sgn(n) <= 0)
        return xm_fail(EXM_BAD_ARGUMENT, "the modulus must be at least 1");
    if (field && !mpz_probab_prime_p(n, 25))
        return xm_fail(EXM_BAD_ARGUMENT, "the modulus is not prime; Z/n takes any modulus");
    return EXM_OK;
}

exm_status exm_ring_new(exm_ring **ring, const char *spec)
{
    XM_REQUIRE(ring);
    XM_REQUIRE(spec);
    const char *start = spec + strspn(spec, " \t");
    size_t length = strlen(start);
    while (length > 0 && strchr(" \t", start[length - 1]))
        length--;
    char *trimmed = xm_calloc(length + 1, 1);
    XM_TRY(xm_allocated(trimmed));
    memcpy(trimmed, start, length);

    mpz_t n;
    mpz_init(n);
    exm_status status = parse_modulus(n, trimmed);
    if (status != EXM_OK)
        xm_set_error("bad ring \"%.60s\": %s", trimmed, exm_last_error());
    else if (mpz_sgn(n) == 0)
        *ring = xm_ring_keep(xm_ring_integers());
    else
        status = ring_new(ring, n);
    mpz_clear(n);
    free(trimmed);
    return status;
}

const exm_ring *xm_ring_integers(void)
{
    static mp_limb_t zero;
    static char name[] = "Z";
    static exm_ring integers = {.references = 1,
                                .n = MPZ_ROINIT_N(&zero, 0),
                                .bound = MPZ_ROINIT_N(&zero, 0),
                                .limb_size = 4,
                                .name = name};
    return &integers;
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
    return a == b || (a && b && mpz_cmp(a->n, b->n) == 0);
}

mpz_srcptr xm_ring_centre(mpz_t spare, const exm_ring *ring, const mpz_t value)
{
    if (!xm_ring_is_modular(ring) || mpz_cmpabs(value, ring->bound) < 0)
        return value;
    if (mpz_sgn(value) < 0 || mpz_cmp(value, ring->n) >= 0) {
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
    if (mpz_sgn(value) < 0 && xm_ring_is_modular(ring))
        mpz_add(value, value, ring->n);
}
