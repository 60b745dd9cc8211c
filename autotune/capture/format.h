/* What the recorder and the reader agree on. docs/capture.md describes the format, which every release must read. */
#ifndef WHET_AUTOTUNE_CAPTURE_FORMAT_H
#define WHET_AUTOTUNE_CAPTURE_FORMAT_H

#include "ast/program.h"

enum { CAPTURE_FORMAT = 1 };

/* Whether a call may have a value for it. */
bool capture_records(const Parameter *parameter);

/* "number", "array", "rows" or "address". */
const char *capture_kind(const Parameter *parameter);

/* The type of the numbers in its file: its own, or bytes for `long double` and for a struct with several types,
 * pointers or padding. */
Scalar capture_scalar(const Parameter *parameter);

#endif
