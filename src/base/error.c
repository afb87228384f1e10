#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void tf_error_set(struct tf_error *err, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    vsnprintf(err->message, sizeof err->message, format, values);
    va_end(values);
}

void tf_error_prefix(struct tf_error *err, const char *format, ...)
{
    const struct tf_error cause = *err;
    va_list values;
    va_start(values, format);
    vsnprintf(err->message, sizeof err->message, format, values);
    va_end(values);
    const size_t used = strlen(err->message);
    snprintf(err->message + used, sizeof err->message - used, ": %s", cause.message);
}
