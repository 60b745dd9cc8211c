/* Tells whether code, as clang prints it, is the same. */
#ifndef WHET_AST_IMPORT_TEXT_HASH_H
#define WHET_AST_IMPORT_TEXT_HASH_H

#include <stdint.h>

/* Goes on from `hash`. An assertion's message is left out, since it holds its line number and its layout. */
uint64_t hash_text(uint64_t hash, const char *text);

#endif
