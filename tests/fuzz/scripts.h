/* Random scripts: any step, on any loop, in any order, and with odd numbers. */
#ifndef WHET_TESTS_FUZZ_SCRIPTS_H
#define WHET_TESTS_FUZZ_SCRIPTS_H

#include "tests/fuzz/trials.h"

/* The variant of the trial's script, which is drawn first if `trial->draw`. It fails the trial if the script of a
 * variant does not give that variant. */
Variant scripted_variant(Arena *arena, Trial *trial, VariantRequest request);

#endif
