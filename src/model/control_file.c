/* checksums.csv: what each kernel of each step leaves, to find where two runs part. */
#include "model/internal.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static void take(void *file, long step, const char *kernel, const char *field, int component,
                 uint64_t checksum)
{
    if (file)
        fprintf(file, "%ld,%s,%s,%d,%016" PRIx64 "\n", step, kernel, field, component, checksum);
}

static void close_file(void *file)
{
    fclose(file);
}

int tf_control_file_open(struct tf_model *m, struct tf_pool *pool, struct tf_error *err)
{
    m->ocean.control.take = take;
    if (m->domain.tiling.rank > 0)
        return TF_OK;
    const char *path = tf_format(pool, "%s/checksums.csv", m->options->out);
    FILE *file = m->ocean.control.context = fopen(path, "ae");
    if (!file)
        return tf_fail(err, TF_ERUN, "cannot write %s: %s", path, strerror(errno));
    tf_pool_defer(pool, close_file, file);
    if (ftell(file) == 0)
        fputs("step,kernel,field,component,checksum\n", file);
    return TF_OK;
}

int tf_control_file_flush(const struct tf_model *m, struct tf_error *err)
{
    FILE *file = m->ocean.control.context;
    if (file && (fflush(file) != 0 || ferror(file)))
        return tf_fail(err, TF_ERUN, "cannot write %s/checksums.csv; is the disk full?",
                       m->options->out);
    return TF_OK;
}
