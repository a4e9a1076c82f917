/* The machines, with the costs that bench/exactmat-tune printed. */
#include "mat/costs.h"

#include <math.h>
#include <string.h>

#include "core/planes.h"

#define COST(name) [XM_WORK_##name]

static const xm_machine machines[] = {
    {"generic",
     .multiplies_words = true,
     4,
     16,
     {
#include "mat/costs/generic.h"
     }},
    {"avx2",
     .multiplies_words = true,
     4,
     16,
     {
#include "mat/costs/avx2.h"
     }},
    {"avx512vnni",
     .row_unit = 8,
     16,
     {
#include "mat/costs/avx512vnni.h"
     }},
    {"amx",
     .row_unit = 16,
     16,
     {
#include "mat/costs/amx.h"
     }},
    /* Not measured: AVX2's costs stand in, since its byte products have about the same rate. */
    {"neon",
     .row_unit = 4,
     16,
     {
#include "mat/costs/avx2.h"
     }},
    {"cublas",
     .is_gpu = true,
     .row_unit = 64,
     64,
     {
#include "mat/costs/cublas.h"
     }},
    {"hopper",
     .is_gpu = true,
     .row_unit = 256,
     256,
     {
#include "mat/costs/hopper.h"
     }},
};

const xm_machine *xm_machine_for(const char *kernels)
{
    const xm_machine *machine = machines + sizeof machines / sizeof *machines - 1;
    while (machine > machines && strcmp(machine->kernels, kernels) != 0)
        machine--;
    return machine;
}

double xm_wide_product_work(size_t a, size_t b)
{
    enum { SCHOOLBOOK_WORDS = 24 }; /* Toom's methods take over near here, at about n^1.55 */
    double shorter = (double)xm_min(a, b), longer = (double)xm_max(a, b);
    if (shorter > SCHOOLBOOK_WORDS)
        shorter = SCHOOLBOOK_WORDS * pow(shorter / SCHOOLBOOK_WORDS, 0.55);
    return shorter * longer;
}
