/* Where the compiler and its flags are tuned, a variant's text names them in its first comment. So the text alone
 * still tells variants apart, and says all that a process needs to build one. */
#ifndef WHET_AUTOTUNE_MEASURE_BUILD_NOTE_H
#define WHET_AUTOTUNE_MEASURE_BUILD_NOTE_H

#include "autotune/measure/toolchain.h"

#include <string.h>

#define BUILD_NOTE_OPENING "/* whet builds this with\n"
#define BUILD_NOTE_COMPILER " * compiler "

/* The comment. With no words in `compiler`, the toolchain's stays. NULL if some word cannot stand in it. */
const char *build_note(Arena *arena, StringList compiler, StringList flags);

/* The toolchain, with what the text's note says in the place of its compiler and its user's flags. */
Toolchain toolchain_for_text(Arena *arena, const Toolchain *toolchain, const char *text);

/* Inline, since libwhet needs it and nothing else of this folder. */
static inline bool build_note_names_compiler(const char *text)
{
    static const char start[] = BUILD_NOTE_OPENING BUILD_NOTE_COMPILER;
    return text && !strncmp(text, start, sizeof start - 1);
}

#endif
