#include "io/paje.h"

#include "io/folder.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* StarPU's events up to this one define types and create containers; they stay in front. */
#define LAST_DEFINITION 7

struct line {
    double time;
    const char *text;
};

static int earlier(const void *a, const void *b)
{
    const struct line *first = a, *second = b;
    if (first->time != second->time)
        return first->time < second->time ? -1 : 1;
    return first->text < second->text ? -1 : 1;
}

static bool write_sorted(FILE *file, char *text, struct tf_pool *pool)
{
    struct line *lines = NULL;
    int count = 0;
    do {
        char *line = strsep(&text, "\n"), *rest;
        const bool timed = strtol(line, &rest, 10) > LAST_DEFINITION;
        TF_APPEND(pool, lines, count,
                  ((struct line){timed ? strtod(rest, NULL) : -INFINITY, line}));
    } while (text);
    qsort(lines, count, sizeof *lines, earlier);
    for (int n = 0; n < count; n++)
        if (*lines[n].text)
            fprintf(file, "%s\n", lines[n].text);
    const bool written = !ferror(file);
    return fclose(file) == 0 && written;
}

static int sort(const char *path, struct tf_pool *pool, struct tf_error *err)
{
    char *text = NULL;
    FILE *file = fopen(path, "r");
    const bool read = file && getdelim(&text, &(size_t){0}, '\0', file) > 0;
    tf_pool_defer(pool, free, text);
    if (file)
        fclose(file);
    const char *draft = tf_file_draft(pool, path);
    file = read ? fopen(draft, "w") : NULL;
    if (!file || !write_sorted(file, text, pool))
        return tf_fail(err, TF_ERUN, "cannot write %s: %s", path, strerror(errno));
    return tf_file_commit(draft, path, err);
}

int tf_paje_sort(const char *path, struct tf_error *err)
{
    struct tf_pool pool = {0};
    const int status = sort(path, &pool, err);
    tf_pool_release(&pool);
    return status;
}
