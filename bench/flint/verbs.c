/* Times exactmat's linear algebra on the cases of cases.h.
 *
 *     exactmat-verbs bridge      from FLINT's matrices to FLINT's
 *     exactmat-verbs library     on matrices that are already ours; the hash then means nothing
 *
 * $EXACTMAT_DEVICE and $EXACTMAT_THREADS choose where it runs. */
#include <string.h>

#include "bench/flint/cases.h"
#include "bench/must.h"
#include "exactmat-flint.h"

/* What FLINT's function would return. */
static slong outcome(const flint_case *job, exm_status status, slong count)
{
    if (status != EXM_UNDEFINED)
        must(status);
    return job->op == INV || job->op == SOLVE ? status == EXM_OK : count;
}

/* ---- The bridge ---- */

static exm_status over_z(flint_case *job, slong *count)
{
    fmpz_mat_struct *a = job->a->z, *c = job->c->z;
    fmpz *number = fmpq_numref(job->number);
    return job->op == DET     ? exm_fmpz_mat_det(NULL, number, a)
           : job->op == RANK  ? exm_fmpz_mat_rank(NULL, count, a)
           : job->op == INV   ? exm_fmpz_mat_inv(NULL, c, number, a)
           : job->op == SOLVE ? exm_fmpz_mat_solve(NULL, c, number, a, job->b->z)
           : job->op == RREF  ? exm_fmpz_mat_rref(NULL, count, c, number, a)
                              : exm_fmpz_mat_nullspace(NULL, count, c, a);
}

static exm_status over_q(flint_case *job, slong *count)
{
    fmpq_mat_struct *a = job->a->q, *c = job->c->q;
    return job->op == DET     ? exm_fmpq_mat_det(NULL, job->number, a)
           : job->op == INV   ? exm_fmpq_mat_inv(NULL, c, a)
           : job->op == SOLVE ? exm_fmpq_mat_solve(NULL, c, a, job->b->q)
                              : exm_fmpq_mat_rref(NULL, count, c, a);
}

static exm_status mod_a_word(flint_case *job, slong *count)
{
    nmod_mat_struct *a = job->a->word, *c = job->c->word;
    if (job->op == RREF)
        nmod_mat_set(c, a);
    if (job->op == DET) {
        mp_limb_t det = 0;
        exm_status status = exm_nmod_mat_det(NULL, &det, a);
        fmpz_set_ui(fmpq_numref(job->number), det);
        return status;
    }
    return job->op == RANK    ? exm_nmod_mat_rank(NULL, count, a)
           : job->op == INV   ? exm_nmod_mat_inv(NULL, c, a)
           : job->op == SOLVE ? exm_nmod_mat_solve(NULL, c, a, job->b->word)
           : job->op == RREF  ? exm_nmod_mat_rref(NULL, count, c)
                              : exm_nmod_mat_nullspace(NULL, count, c, a);
}

static exm_status mod_any(flint_case *job, slong *count)
{
    const specimen *m = job->a;
    const fmpz_mod_mat_struct *a = m->mod;
    fmpz_mod_mat_struct *c = job->c->mod;
    fmpz *number = fmpq_numref(job->number);
    return job->op == DET     ? exm_fmpz_mod_mat_det(NULL, number, a AND_MODULUS(m))
           : job->op == RANK  ? exm_fmpz_mod_mat_rank(NULL, count, a AND_MODULUS(m))
           : job->op == INV   ? exm_fmpz_mod_mat_inv(NULL, c, a AND_MODULUS(m))
           : job->op == SOLVE ? exm_fmpz_mod_mat_solve(NULL, c, a, job->b->mod AND_MODULUS(m))
           : job->op == RREF  ? exm_fmpz_mod_mat_rref(NULL, count, c, a AND_MODULUS(m))
                              : exm_fmpz_mod_mat_nullspace(NULL, count, c, a AND_MODULUS(m));
}

static void require_linear_algebra(const flint_case *job)
{
    if (job->op >= DET && job->op < OPERATIONS && job->a->kind <= FMPZ_MOD)
        return;
    fprintf(stderr, "exactmat-verbs: this times only elimination over Z, Q and Z/n\n");
    exit(2);
}

static slong by_bridge(flint_case *job)
{
    static exm_status (*const calls[])(flint_case *, slong *) = {
        [FMPZ] = over_z, [FMPQ] = over_q, [NMOD] = mod_a_word, [FMPZ_MOD] = mod_any};
    require_linear_algebra(job);
    slong count = 0;
    exm_status status = calls[job->a->kind](job, &count);
    job->others = number_hash(job->number);
    return outcome(job, status, count);
}

/* ---- The library ---- */

static exm_status load(exm_mat *m, const specimen *from)
{
    return from->kind == FMPZ   ? exm_mat_set_fmpz_mat(m, from->z)
           : from->kind == FMPQ ? exm_mat_set_fmpq_mat(m, from->q)
           : from->kind == NMOD ? exm_mat_set_nmod_mat(m, from->word)
                                : exm_mat_set_fmpz_mod_mat(m, from->mod AND_MODULUS(from));
}

static exm_mat *a, *b, *c;

static slong by_library(flint_case *job)
{
    require_linear_algebra(job);
    if (job->is_first_call) {
        must(load(a, job->a));
        must(load(b, job->b));
    }
    size_t count = 0;
    exm_status status = job->op == DET     ? exm_mat_det(c, a)
                        : job->op == RANK  ? exm_mat_rank(&count, a)
                        : job->op == INV   ? exm_mat_inv(c, a)
                        : job->op == SOLVE ? exm_mat_solve(c, a, b)
                        : job->op == RREF  ? exm_mat_rref(c, &count, a)
                                           : exm_mat_nullspace(c, a);
    must(exm_ctx_sync(NULL));
    return outcome(job, status, (slong)(job->op == NULLSPACE ? exm_mat_cols(c) : count));
}

int main(int argc, char **argv)
{
    bool is_bridge = argc == 2 && strcmp(argv[1], "bridge") == 0;
    if (!is_bridge && (argc != 2 || strcmp(argv[1], "library") != 0)) {
        fprintf(stderr, "usage: exactmat-verbs bridge|library < CASES\n");
        return 2;
    }
    exm_ring *z;
    must(exm_ring_new(&z, "Z"));
    exm_mat **all[] = {&a, &b, &c};
    for (size_t i = 0; i < 3; i++)
        must(exm_mat_new(all[i], NULL, z, 0, 0));
    int status = time_cases(is_bridge ? by_bridge : by_library);
    for (size_t i = 0; i < 3; i++)
        exm_mat_free(*all[i]);
    exm_ring_free(z);
    return status;
}
