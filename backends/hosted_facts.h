/* What libwhet must know of an OpenCL variant to leave arrays on the device, and to call it without waiting.
 * docs/variants.md says what each macro promises. */
#ifndef WHET_BACKENDS_HOSTED_FACTS_H
#define WHET_BACKENDS_HOSTED_FACTS_H

#include "backends/backend.h"

/* Defines WHET_HOSTED_ARRAYS_1, and WHET_HOSTED_ENQUEUES_1 where it holds. `host_arrays` is BackendCode's. */
void print_hosted_facts(Text *text, const Program *program, OutlineList outlines, SymbolList host_arrays);

#endif
