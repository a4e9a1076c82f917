/* Comparing a result with an independent one. */
#include "cli/check.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

double xm_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static xm_exit out_of_memory(void)
{
    return xm_complain(XM_EXIT_FAILURE, "there is not enough memory for the check");
}

static xm_exit to_peer(xm_peer **peer, const exm_mat *m)
{
    size_t rows = exm_mat_rows(m), cols = exm_mat_cols(m), length = 1;
    if (exm_ring_base(exm_mat_ring(m)))
        XM_CALL(exm_mat_length(&length, m));
    size_t count = rows * cols * length;
    mpz_ptr entries = calloc(count + 1, sizeof *entries);
    if (!entries)
        return out_of_memory();
    for (size_t i = 0; i < count; i++)
        mpz_init(entries + i);

    exm_status status = exm_mat_export_coeffs_mpz(entries, cols, length, m);
    if (status == EXM_OK) {
        *peer = xm_peer_new(rows, cols, exm_mat_ring(m));
        for (size_t i = count; i-- > 0;) /* the highest power first, so that each grows once */
            xm_peer_set(*peer, i / length / cols, i / length % cols, i % length, entries + i);
    }
    for (size_t i = 0; i < count; i++)
        mpz_clear(entries + i);
    free(entries);
    return xm_outcome(status);
}

/* Where two matrices first differ, in words; "" if they are equal. */
typedef struct {
    char text[340];
} difference;

/* Shows a long number by its last digits, which an error seldom spares. */
static void show(char *text, size_t size, const mpz_t value)
{
    if (mpz_sizeinbase(value, 10) + 2 <= size) {
        mpz_get_str(text, 10, value);
        return;
    }
    mpz_t tail;
    mpz_init(tail);
    mpz_ui_pow_ui(tail, 10, 30);
    mpz_tdiv_r(tail, value, tail);
    mpz_abs(tail, tail);
    gmp_snprintf(text, size, "%s...%030Zd (%zu bits)", mpz_sgn(value) < 0 ? "-" : "", tail,
                 mpz_sizeinbase(value, 2));
    mpz_clear(tail);
}

static void find_difference(difference *found, const xm_peer *ours, const xm_peer *theirs)
{
    size_t rows = xm_peer_rows(ours), cols = xm_peer_cols(ours);
    if (rows != xm_peer_rows(theirs) || cols != xm_peer_cols(theirs)) {
        snprintf(found->text, sizeof found->text, "the shape is %zu x %zu, not %zu x %zu", rows,
                 cols, xm_peer_rows(theirs), xm_peer_cols(theirs));
        return;
    }
    size_t length = xm_peer_length(ours);
    if (xm_peer_length(theirs) > length)
        length = xm_peer_length(theirs);
    mpz_t our, their;
    mpz_inits(our, their, NULL);
    for (size_t i = 0; i < rows * cols * length && !*found->text; i++) {
        size_t row = i / length / cols, col = i / length % cols;
        xm_peer_get(our, ours, row, col, i % length);
        xm_peer_get(their, theirs, row, col, i % length);
        if (mpz_cmp(our, their) == 0)
            continue;
        char what[48] = "entry", our_text[100], their_text[100];
        if (length > 1)
            snprintf(what, sizeof what, "coefficient of x^%zu", i % length);
        show(our_text, sizeof our_text, our);
        show(their_text, sizeof their_text, their);
        snprintf(found->text, sizeof found->text, "the %s in row %zu, column %zu is %s, not %s",
                 what, row + 1, col + 1, our_text, their_text);
    }
    mpz_clears(our, their, NULL);
}

static xm_exit compare(difference *found, const exm_mat *m, const xm_peer *theirs)
{
    xm_peer *ours = NULL;
    XM_STEP(to_peer(&ours, m));
    find_difference(found, ours, theirs);
    xm_peer_free(ours);
    return XM_EXIT_DONE;
}

/* Has the peer work on the first `count` operands, and compares its result with `claimed`. The
 * peer's time, like ours, is that of the arithmetic alone. */
static xm_exit ask_peer(difference *found, const xm_job *job, size_t count, const exm_mat *claimed)
{
    xm_peer **operands = calloc(count, sizeof(xm_peer *)), *theirs = NULL;
    if (!operands)
        return out_of_memory();
    xm_exit outcome = XM_EXIT_DONE;
    for (size_t i = 0; i < count && outcome == XM_EXIT_DONE; i++)
        outcome = to_peer(&operands[i], job->operands[i].matrix);

    if (outcome == XM_EXIT_DONE) {
        int threads = xm_peer_set_threads(job->threads);
        double start = xm_seconds();
        theirs = job->verb->recompute(operands, job);
        xm_say("times: exactmat %.6f s, %s %.6f s on %d thread%s", job->seconds, xm_peer_name(),
               xm_seconds() - start, threads, threads == 1 ? "" : "s");
        xm_peer_set_threads(1);
    }
    for (size_t i = 0; i < count; i++)
        xm_peer_free(operands[i]);
    free((void *)operands);

    if (outcome == XM_EXIT_DONE)
        outcome = compare(found, claimed, theirs);
    xm_peer_free(theirs);
    return outcome;
}

xm_exit xm_check_result(const xm_job *job)
{
    if (xm_is_float(job->ring))
        return xm_check_floats(job);
    difference found = {""};
    XM_STEP(ask_peer(&found, job, job->operand_count, job->result));
    if (*found.text)
        return xm_complain(XM_EXIT_NO, "check FAILED against %s %s: %s", xm_peer_name(),
                           xm_peer_version(), found.text);
    xm_say("check passed: all %zu x %zu entries equal those from %s %s", exm_mat_rows(job->result),
           exm_mat_cols(job->result), xm_peer_name(), xm_peer_version());
    return XM_EXIT_DONE;
}

xm_exit xm_check_verdict(const xm_job *job)
{
    difference found = {""};
    size_t last = job->operand_count - 1;
    XM_STEP(ask_peer(&found, job, last, job->operands[last].matrix));
    bool peer_says_no = *found.text != '\0', agreed = peer_says_no == job->answer_is_no;
    xm_say("check %s: %s %s says %s%s", agreed ? "passed" : "FAILED", xm_peer_name(),
           xm_peer_version(), peer_says_no ? "no: " : "yes", found.text);
    return agreed ? XM_EXIT_DONE : XM_EXIT_NO;
}

static xm_exit write_and_read(exm_mat **copy, const xm_job *job)
{
    FILE *file = tmpfile();
    if (!file)
        return xm_complain(XM_EXIT_FAILURE, "cannot make a file for the check: %s",
                           strerror(errno));
    xm_exit outcome = xm_outcome(exm_mat_write(file, job->result, job->format));
    if (outcome == XM_EXIT_DONE) {
        rewind(file);
        outcome = xm_outcome(
            exm_mat_read(copy, NULL, job->ctx, file, "the result", job->format, job->ring));
    }
    fclose(file);
    return outcome;
}

static xm_exit compare_copy(difference *found, const exm_mat *copy, const exm_mat *m)
{
    if (xm_is_float(exm_mat_ring(m))) {
        bool same;
        XM_STEP(xm_compare_floats(&same, copy, m));
        snprintf(found->text, sizeof found->text, "%s", same ? "" : "a float differs");
        return XM_EXIT_DONE;
    }
    xm_peer *original = NULL;
    XM_STEP(to_peer(&original, m));
    xm_exit outcome = compare(found, copy, original);
    xm_peer_free(original);
    return outcome;
}

xm_exit xm_check_round_trip(const xm_job *job)
{
    exm_mat *copy = NULL;
    difference found = {""};
    XM_STEP(write_and_read(&copy, job));
    xm_exit outcome = compare_copy(&found, copy, job->result);
    exm_mat_free(copy);
    XM_STEP(outcome);

    if (*found.text)
        return xm_complain(XM_EXIT_NO, "check FAILED: read back from %s, %s", job->format,
                           found.text);
    xm_say("check passed: read back from %s, all %zu x %zu entries are the same", job->format,
           exm_mat_rows(job->result), exm_mat_cols(job->result));
    return XM_EXIT_DONE;
}
