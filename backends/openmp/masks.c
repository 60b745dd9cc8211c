/* Loads and stores that leave out some lanes, whose memory need not exist. A mask has all the bits of each lane, so the
 * instructions for floats serve every type. */
#include "backends/openmp/vectors.h"

enum { WITH_MASK_REGISTERS = 64 };

/* Declares `bytes`, which points to the operand in memory. gcc assumes that an operand of a known size cannot reach an
 * array that is shorter, and clang takes no other. */
static const char *operand_at(Vectors *vectors, const char *qualifier, const char *pointer)
{
    return arena_format(vectors->definitions.arena,
                        "#ifdef __clang__\n    %1$schar (*bytes)[sizeof a] = (%1$schar (*)[sizeof a])%2$s;\n#else\n"
                        "    %1$schar (*bytes)[] = (%1$schar (*)[])%2$s;\n#endif\n",
                        qualifier, pointer);
}

const char *vector_masked_load(Vectors *vectors, Type type)
{
    const char *name = vector_helper(vectors, "load", type), *vector = vector_type(vectors, type),
               *mask = vector_type(vectors, (Type){scalar_mask(type.scalar), type.lanes});
    const char *instruction =
        vector_bytes(type) == WITH_MASK_REGISTERS
            ? "\"vpmovd2m %2, %%k1; vmovups %1, %0%{%%k1%}%{z%}\" : \"=v\"(a) : \"m\"(*bytes), \"v\"(mask) : \"k1\""
            : "\"vmaskmovps %1, %2, %0\" : \"=x\"(a) : \"m\"(*bytes), \"x\"(mask)";
    if (vector_claim(vectors, name))
        text_add(&vectors->definitions,
                 "\n%sstatic inline %s %s(const %s *from, %s mask)\n{\n    %s a = {0};\n#ifdef __x86_64__\n"
                 "%s    __asm__(%s);\n#else\n"
                 "    for (int lane = 0; lane < %d; lane++)\n        if (mask[lane])\n"
                 "            a[lane] = from[lane];\n#endif\n    return a;\n}\n",
                 vectors->target, vector, name, scalar_name(type.scalar), mask, vector,
                 operand_at(vectors, "const ", "from"), instruction, type.lanes);
    return name;
}

const char *vector_masked_store(Vectors *vectors, Type type)
{
    const char *name = vector_helper(vectors, "store", type), *vector = vector_type(vectors, type),
               *mask = vector_type(vectors, (Type){scalar_mask(type.scalar), type.lanes});
    const char *instruction =
        vector_bytes(type) == WITH_MASK_REGISTERS
            ? "\"vpmovd2m %2, %%k1; vmovups %1, %0%{%%k1%}\" : \"+m\"(*bytes) : \"v\"(a), \"v\"(mask) : \"k1\""
            : "\"vmaskmovps %1, %2, %0\" : \"+m\"(*bytes) : \"x\"(a), \"x\"(mask)";
    if (vector_claim(vectors, name))
        text_add(&vectors->definitions,
                 "\n%sstatic inline void %s(%s *to, %s mask, %s a)\n{\n#ifdef __x86_64__\n"
                 "%s    __asm__(%s);\n#else\n"
                 "    for (int lane = 0; lane < %d; lane++)\n        if (mask[lane])\n"
                 "            to[lane] = a[lane];\n#endif\n}\n",
                 vectors->target, name, scalar_name(type.scalar), mask, vector, operand_at(vectors, "", "to"),
                 instruction, type.lanes);
    return name;
}
