/* The record of the portable kernels, and the costs that all processors share. */
#include "cpu/isa.h"

#include "cpu/isa/generic/costs.h"

extern const xm_engine_kernels xm_generic_engine;
extern const struct xm_limb_kernels xm_generic_limbs;
extern const struct xm_ntt_kernels xm_generic_ntt;
extern const struct xm_machine_kernels xm_generic_machine;
extern const struct xm_mod_kernels xm_generic_mod;
extern const struct xm_bit_kernels xm_generic_bits;
extern const struct xm_member_kernels xm_generic_members;

static bool is_present(void)
{
    return true;
}

const xm_shared_costs xm_cpu_costs = {
    .sums = {.call = 60, .run = 12, .moved = 0.15, .by_word = 0.6, .by_limbs = 3},
    .polynomials =
        {.product = 0.7, .carried_product = 1.4, .read = 2.5, .dot = 6, .slot = 5, .slot_limb = 2},
    .machine = {.product_rate = 2e10, .solver_rate = 1.5e10},
    .winograd = {.cutoffs = {256, 256, 64, 32, 4096, 1024}, .word = 1, .byte = 2.3},
    .peak_rate = 3e12,
};

const xm_isa xm_generic_isa = {
    .target = {.name = "generic",
               .row_unit = 4,
               .column_unit = 8,
               .multiplies_words = true,
               .lanes = 4,
               .products = generic_costs,
               .transforms = {100, 1.4, 0.3, 0.45, 0.5, 2},
               .primes = {0.2, 4, 0.5, 70},
               .bits = {60, 4e-4, 2, 3072},
               .shared = &xm_cpu_costs},
    .is_present = is_present,
    .engine = &xm_generic_engine,
    .limbs = &xm_generic_limbs,
    .ntt = &xm_generic_ntt,
    .machine = &xm_generic_machine,
    .mod = &xm_generic_mod,
    .bits = &xm_generic_bits,
    .members = &xm_generic_members,
};
