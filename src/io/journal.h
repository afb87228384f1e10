/* A file that changes by transactions, so that a kill or a full disk leaves it as last committed.
 *
 * Bytes past the committed end go straight to the file, where they harm nothing. Changes before it
 * wait in memory. A commit appends them as a journal, makes them, and cuts the journal off again;
 * opening the file finishes a commit that was interrupted. */
#ifndef TF_IO_JOURNAL_H
#define TF_IO_JOURNAL_H

#include "base/pool.h"

struct tf_journal {
    int descriptor;
    long committed; /* bytes */
    long length;    /* that the next commit gives the file; the writer sets it */
    int failure;    /* the first errno; from then on nothing more is committed */
    struct tf_pool pool;
    struct tf_patch *patches;
    int patch_count;
};

/* Each notes a failure, and otherwise goes on as if all were well. */
void tf_journal_open(struct tf_journal *journal, const char *path);
void tf_journal_read(struct tf_journal *journal, long offset, long size, void *bytes);
void tf_journal_write(struct tf_journal *journal, long offset, long size, const void *bytes);
void tf_journal_commit(struct tf_journal *journal);

/* Takes a journal, and drops what was not committed. Fits tf_pool_defer. */
void tf_journal_close(void *argument);

#endif
