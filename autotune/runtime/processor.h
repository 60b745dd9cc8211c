/* Which instructions this processor has, and which a piece of compiled code needs. Both are lists of names such as
 * "avx2,fma". Only x86 has any. */
#ifndef WHET_AUTOTUNE_RUNTIME_PROCESSOR_H
#define WHET_AUTOTUNE_RUNTIME_PROCESSOR_H

#include "ast/text.h"

typedef struct {
    char name[49];          /* as the tuner records it */
    unsigned long features; /* a bit for each that it has and the system has turned on */
} Processor;

Processor this_processor(void);

/* The first of the instructions that it lacks, or NULL. */
const char *processor_lacks(Arena *arena, const Processor *processor, const char *instructions);

/* Adds C that expands to a string literal: the list of what the compiler is allowed to use. */
void add_instruction_probe(Text *text);

/* Whether a compiler flag widens that list, as -march=haswell and -mfma do. */
bool widens_instructions(const char *flag);

#endif
