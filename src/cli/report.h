/* Results, as text on stdout. */
#ifndef TF_CLI_REPORT_H
#define TF_CLI_REPORT_H

#include "model/model.h"

#include <stdio.h>

void tf_report_model(FILE *stream, const struct tf_model *model);
void tf_report_run(const json_t *summary, const char *folder);
void tf_report_diagnosis(const json_t *summary, const char *folder);
void tf_report_solution(const json_t *summary, const char *folder);
void tf_report_machine(const struct tf_runtime *runtime);
void tf_report_examples(void);

/* The text with its control characters made harmless. */
const char *tf_printable(struct tf_pool *pool, const char *text);

#endif
