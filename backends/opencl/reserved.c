/* A variable may hide a built-in function that the kernel does not call, but never a keyword, a type or a macro.
 * Drivers add macros of their own, so the rules are generous: a needless renaming costs nothing. */
#include "backends/opencl/reserved.h"

#include "ast/arena.h"
#include "ast/operator.h"

#include <string.h>

static const char *const WORDS[] = {
    "asm",       "barrier",   "class",     "complex",    "constant",    "event_t",  "false",      "generic",
    "global",    "imaginary", "inline",    "intptr_t",   "kernel",      "local",    "namespace",  "pipe",
    "private",   "ptrdiff_t", "read_only", "read_write", "restrict",    "rsqrt",    "sampler_t",  "select",
    "size_t",    "true",      "typeof",    "uintptr_t",  "uniform",     "vec_step", "write_only", "queue_t",
    "ndrange_t", "linux",     "unix",      "printf",     "kernel_exec",
};

static const char *const PREFIXES[] = {
    "_",       "cl_",     "cles_",    "clk_",  "as_",    "atomic_", "convert_", "get_", "image1d", "image2d",
    "image3d", "memory_", "reserve_", "vload", "vstore", "CL_",     "CLK_",     "FP_",  "M_",
};

/* Each also stands before the size of a vector or a matrix: float4, float4x4. */
static const char *const TYPES[] = {
    "bool", "char",  "uchar",     "short", "ushort", "int",    "uint",
    "long", "ulong", "ulonglong", "half",  "float",  "double", "quad",
};

static bool starts_with(const char *name, const char *prefix)
{
    return strncmp(name, prefix, strlen(prefix)) == 0;
}

static bool is_type(const char *name, const char *type)
{
    const char *size = name + strlen(type);
    return starts_with(name, type) && size[strspn(size, "0123456789x")] == '\0';
}

bool opencl_reserved(const char *name)
{
    bool reserved = false;
    for (int k = 0; k < COUNT_OF(WORDS); k++)
        reserved = reserved || strcmp(name, WORDS[k]) == 0;
    for (int k = 0; k < COUNT_OF(PREFIXES); k++)
        reserved = reserved || starts_with(name, PREFIXES[k]);
    for (int k = 0; k < COUNT_OF(TYPES); k++)
        reserved = reserved || is_type(name, TYPES[k]);

    /* NAN, FLT_MAX and their like; A and NX are left to the user. */
    bool macro = strspn(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") > 2;
    Operator op;
    return reserved || macro || operator_find_math(name, &op);
}
