/* Where the compiler and its flags are tuned, a variant's text names them in its first comment. So the text alone
 * still tells variants apart, and says all that a process needs to build one. */
#ifndef WHET_AUTOTUNE_MEASURE_BUILD_NOTE_H
#define WHET_AUTOTUNE_MEASURE_BUILD_NOTE_H

#include "autotune/measure/toolchain.h"

/* The comment. With no words in `compiler`, the toolchain's stays. NULL if some word cannot stand in it. */
const char *build_note(Arena *arena, StringList compiler, StringList flags);

/* The toolchain, with what the text's note says in the place of its compiler and its user's flags. */
Toolchain toolchain_for_text(Arena *arena, const Toolchain *toolchain, const char *text);

#endif
