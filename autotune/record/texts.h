/* Questions about texts. */
#ifndef WHET_AUTOTUNE_RECORD_TEXTS_H
#define WHET_AUTOTUNE_RECORD_TEXTS_H

#include "ast/arena.h"

#include <stdbool.h>

/* Whether it is spelled as a name in C. A keyword is. */
bool is_identifier(const char *text);

/* Whether they have equal texts in the same order. */
bool same_texts(StringList a, StringList b);

#endif
