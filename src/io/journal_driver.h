/* Lets HDF5, which survives neither a kill nor a failed write, work on a journalled file. */
#ifndef TF_IO_JOURNAL_DRIVER_H
#define TF_IO_JOURNAL_DRIVER_H

#include "io/journal.h"

#include <hdf5.h>

/* Opens the journal's file for writing, under the libraries' lock. Commit after an H5Fflush. */
hid_t tf_journal_hdf5_open(struct tf_journal *journal, const char *path);

#endif
