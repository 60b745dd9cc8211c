/* Files' contents in gzip's format. */
#ifndef WHET_AUTOTUNE_RECORD_GZIP_H
#define WHET_AUTOTUNE_RECORD_GZIP_H

#include "ast/text.h"

Text gzip_pack(Arena *arena, const Text *contents);

/* Unpacks the contents if they are packed, and otherwise leaves them. Returns what is wrong with them, or NULL. */
const char *gzip_unpack(Text *contents);

#endif
