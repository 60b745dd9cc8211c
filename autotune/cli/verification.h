/* What `whet verify` has found, for people and for scripts. */
#ifndef WHET_AUTOTUNE_CLI_VERIFICATION_H
#define WHET_AUTOTUNE_CLI_VERIFICATION_H

#include "autotune/cli/options.h"
#include "autotune/verify/audit.h"

/* One function's. */
typedef struct {
    CommandLine line;    /* as the user gave it */
    const char *example; /* its name; NULL for the user's file */
    const Arguments *arguments;
    Audit audit;
} AuditedFunction;

typedef LIST(AuditedFunction) AuditedList;

/* Whether no variant failed, and each specializer was in one that passed. Under --choose, one of them is enough. */
bool verification_passed(Arena *arena, AuditedList functions);

const char *audited_text(Arena *arena, const AuditedFunction *function);
const char *verification_closing(Arena *arena, AuditedList functions);
const char *verification_json(Arena *arena, AuditedList functions);

#endif
