/* Reading a job's files, and settling the ring that they share. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "cli/job.h"

static bool is_standard_input(const char *path)
{
    return strcmp(path, "-") == 0;
}

static const char *name_of(const xm_job *job, size_t index)
{
    return is_standard_input(job->arguments[index]) ? "standard input" : job->arguments[index];
}

static FILE *open_input(const char *path)
{
    struct stat status;
    if (is_standard_input(path))
        return stdin;
    if (stat(path, &status) == 0 && S_ISDIR(status.st_mode)) {
        errno = EISDIR;
        return NULL;
    }
    return fopen(path, "rb");
}

static xm_exit load(xm_job *job, size_t index)
{
    xm_operand *operand = &job->operands[index];
    const char *path = job->arguments[index];

    /* A path given twice is read once, which is all that a pipe allows. */
    for (size_t earlier = 0; earlier < index; earlier++) {
        if (strcmp(path, job->arguments[earlier]) == 0) {
            operand->matrix = job->operands[earlier].matrix;
            return XM_EXIT_DONE;
        }
    }

    FILE *file = open_input(path);
    if (!file)
        return xm_complain(XM_EXIT_USAGE, "cannot read %s: %s", path, strerror(errno));
    exm_status status = exm_mat_read(&operand->matrix, &operand->info, job->ctx, file,
                                     name_of(job, index), job->options->from, job->ring);
    if (file != stdin)
        fclose(file);
    XM_CALL(status);

    for (size_t i = 0; exm_file_info_note(operand->info, i); i++)
        xm_say("%s", exm_file_info_note(operand->info, i));
    return XM_EXIT_DONE;
}

/* Without --ring, the files that state a ring must agree, and the rest join them. */
static xm_exit settle_ring(xm_job *job)
{
    const exm_ring *stated = NULL;
    const char *stated_by = NULL;
    for (size_t i = 0; i < job->operand_count; i++) {
        if (!exm_file_info_states_ring(job->operands[i].info))
            continue;
        const exm_ring *ring = exm_mat_ring(job->operands[i].matrix);
        if (stated && !exm_ring_equal(ring, stated))
            return xm_complain(XM_EXIT_USAGE, "%s is over %s, but %s is over %s", stated_by,
                               exm_ring_name(stated), name_of(job, i), exm_ring_name(ring));
        stated = ring;
        stated_by = name_of(job, i);
    }
    job->ring_assumed = !stated && job->operand_count > 0;
    XM_CALL(exm_ring_new(&job->ring, stated ? exm_ring_name(stated) : "Z"));

    for (size_t i = 0; i < job->operand_count; i++) {
        exm_mat *m = job->operands[i].matrix;
        if (exm_ring_equal(exm_mat_ring(m), job->ring))
            continue;
        xm_say("reading %s over %s, the ring of %s", name_of(job, i), exm_ring_name(job->ring),
               stated_by);
        XM_CALL(exm_mat_change_ring(m, m, job->ring));
    }
    return XM_EXIT_DONE;
}

xm_exit xm_load_operands(xm_job *job)
{
    if (job->options->ring)
        XM_CALL(exm_ring_new(&job->ring, job->options->ring));
    job->operands = calloc(job->operand_count + 1, sizeof *job->operands);
    if (!job->operands)
        return xm_complain(XM_EXIT_FAILURE, "there is not enough memory");
    for (size_t i = 0; i < job->operand_count; i++)
        XM_STEP(load(job, i));
    return job->ring ? XM_EXIT_DONE : settle_ring(job);
}

void xm_free_operands(xm_job *job)
{
    for (size_t i = 0; job->operands && i < job->operand_count; i++) {
        if (job->operands[i].info)
            exm_mat_free(job->operands[i].matrix);
        exm_file_info_free(job->operands[i].info);
    }
    free(job->operands);
}
