/* StarPU's native traces. Each rank records into a hidden file, which takes its final name only
 * when the run has earned it. */
#include "runtime/internal.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define RECORDING ".recording"

int tf_trace_prepare(struct tf_runtime *runtime, struct tf_pool *pool, struct tf_error *err)
{
    if (!runtime->options.trace)
        return TF_OK;
    if (!tf_runtime_build(pool).traces)
        return tf_fail(
            err, TF_EINPUT,
            "--trace: this StarPU was built without FxT; ./bootstrap builds one with it");
    if (runtime->ranks->count > STARPU_FXT_MAX_FILES)
        return tf_fail(err, TF_EINPUT, "--trace: this StarPU merges at most %d ranks",
                       STARPU_FXT_MAX_FILES);
    setenv("STARPU_FXT_TRACE", "1", 1);
    setenv("STARPU_FXT_PREFIX", runtime->options.trace, 1);
    setenv("STARPU_FXT_SUFFIX", RECORDING, 1);
    return TF_OK;
}

static int merge(struct tf_pool *pool, int ranks, const char *folder, struct tf_error *err)
{
#ifdef STARPU_USE_FXT
    struct starpu_fxt_options *options = TF_NEW(pool, struct starpu_fxt_options, 1);
    char *files[STARPU_FXT_MAX_FILES];
    for (int rank = 0; rank < ranks; rank++) {
        files[rank] = tf_format(pool, "%s/prof_file_%d", folder, rank);
        if (rename(tf_format(pool, "%s/" RECORDING "_%d", folder, rank), files[rank]) != 0)
            return tf_fail(err, TF_ERUN, "cannot keep %s: %s", files[rank], strerror(errno));
    }
    starpu_fxt_options_init(options);
    memcpy(options->filenames, files, ranks * sizeof *files);
    options->ninputfiles = (unsigned)ranks;
    options->dir = tf_format(pool, "%s", folder);
    options->no_acquire = 1;
    starpu_fxt_generate_trace(options);
    starpu_fxt_options_shutdown(options);
#else
    (void)pool, (void)ranks, (void)folder, (void)err;
#endif
    return TF_OK;
}

int tf_trace_finish(const struct tf_ranks *ranks, const char *folder, bool keep,
                    struct tf_error *err)
{
    if (ranks->count > 1)
        MPI_Barrier(ranks->channels->control);
    if (ranks->rank > 0)
        return TF_OK;
    struct tf_pool pool = {0};
    const int status = keep ? merge(&pool, ranks->count, folder, err) : TF_OK;
    for (int rank = 0; rank < ranks->count; rank++)
        unlink(tf_format(&pool, "%s/" RECORDING "_%d", folder, rank));
    tf_pool_release(&pool);
    return status;
}
