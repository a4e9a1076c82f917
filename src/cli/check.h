/* The methods of --check. Each says on standard error what it compared with, and how that went. */
#ifndef XM_CLI_CHECK_H
#define XM_CLI_CHECK_H

#include "cli/job.h"

/* Has the peer compute the result, and compares the two entry by entry. */
xm_exit xm_check_result(const xm_job *job);

/* Has the peer compute what the last operand is claimed to be, and compares the two verdicts. */
xm_exit xm_check_verdict(const xm_job *job);

/* For a result that took no arithmetic: writes it, reads it back, and compares. */
xm_exit xm_check_round_trip(const xm_job *job);

/* A clock for the times that a check reports. */
double xm_seconds(void);

/* ---- check-floats.c ---- */

bool xm_is_float(const exm_ring *ring);

/* xm_check_result over floats: holds each entry to the bound on its rounding error. */
xm_exit xm_check_floats(const xm_job *job);

/* Unlike exm_mat_equal, this tells the two zeros apart, and takes two NaNs for the same. */
xm_exit xm_compare_floats(bool *same, const exm_mat *a, const exm_mat *b);

#endif
