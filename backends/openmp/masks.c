/* Loads and stores that leave out some lanes, whose memory need not exist. A mask has all the bits of each lane, so the
 * instructions for floats serve every type. */
#include "backends/openmp/vectors.h"

enum { WITH_MASK_REGISTERS = 64 };

const char *vector_masked_load(Vectors *vectors, Type type)
{
    const char *name = vector_helper(vectors, "load", type), *vector = vector_type(vectors, type),
               *mask = vector_type(vectors, (Type){scalar_mask(type.scalar), type.lanes});
    const char *instruction =
        vector_bytes(type) == WITH_MASK_REGISTERS
            ? "\"vpmovd2m %2, %%k1; vmovups %1, %0%{%%k1%}%{z%}\" : \"=v\"(a) : \"m\"(*vector), \"v\"(mask) : \"k1\""
            : "\"vmaskmovps %1, %2, %0\" : \"=x\"(a) : \"m\"(*vector), \"x\"(mask)";
    if (vector_claim(vectors, name))
        text_add(&vectors->definitions,
                 "\n%sstatic inline %s %s(const %s *from, %s mask)\n{\n    %s a = {0};\n#ifdef __x86_64__\n"
                 "    const %s *vector = (const %s *)from;\n    __asm__(%s);\n#else\n"
                 "    for (int lane = 0; lane < %d; lane++)\n        if (mask[lane])\n"
                 "            a[lane] = from[lane];\n#endif\n    return a;\n}\n",
                 vectors->target, vector, name, scalar_name(type.scalar), mask, vector, vector, vector, instruction,
                 type.lanes);
    return name;
}

const char *vector_masked_store(Vectors *vectors, Type type)
{
    const char *name = vector_helper(vectors, "store", type), *vector = vector_type(vectors, type),
               *mask = vector_type(vectors, (Type){scalar_mask(type.scalar), type.lanes});
    const char *instruction =
        vector_bytes(type) == WITH_MASK_REGISTERS
            ? "\"vpmovd2m %2, %%k1; vmovups %1, %0%{%%k1%}\" : \"+m\"(*vector) : \"v\"(a), \"v\"(mask) : \"k1\""
            : "\"vmaskmovps %1, %2, %0\" : \"+m\"(*vector) : \"x\"(a), \"x\"(mask)";
    if (vector_claim(vectors, name))
        text_add(&vectors->definitions,
                 "\n%sstatic inline void %s(%s *to, %s mask, %s a)\n{\n#ifdef __x86_64__\n"
                 "    %s *vector = (%s *)to;\n    __asm__(%s);\n#else\n"
                 "    for (int lane = 0; lane < %d; lane++)\n        if (mask[lane])\n"
                 "            to[lane] = a[lane];\n#endif\n}\n",
                 vectors->target, name, scalar_name(type.scalar), mask, vector, vector, vector, instruction,
                 type.lanes);
    return name;
}
