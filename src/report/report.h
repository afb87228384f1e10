/* report.html: a command's results to look at, from its summary and the files that it has closed.
 */
#ifndef TF_REPORT_REPORT_H
#define TF_REPORT_REPORT_H

#include "base/error.h"

#include <jansson.h>

/* A run's has the name of its case as the title. */
int tf_write_report(const json_t *summary, const char *name, const char *folder,
                    struct tf_error *err);

#endif
