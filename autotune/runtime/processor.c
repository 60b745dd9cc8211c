/* Asks CPUID itself: the compiler's builtin takes only literal names, and not the same ones in gcc and clang. */
#include "autotune/runtime/processor.h"

#include <string.h>

/* The registers of CPUID that hold features, by leaf. */
enum { BASIC_C, EXTENDED_C, SEVEN_B, SEVEN_C, SEVEN_D, SEVEN_ONE_A, SEVEN_ONE_D, REGISTER_COUNT };

/* The state that the system must save for each kind of register, in XCR0. */
enum { YMM = 0x6, ZMM = 0xe6, APX = 0x80000 };

typedef struct {
    const char *name; /* in capitals and between double underscores, it is the compiler's macro */
    int word, bit;
    unsigned state;
} Feature;

static const Feature FEATURES[] = {
    {"sse3", BASIC_C, 0, 0},
    {"pclmul", BASIC_C, 1, 0},
    {"ssse3", BASIC_C, 9, 0},
    {"sse4_1", BASIC_C, 19, 0},
    {"sse4_2", BASIC_C, 20, 0},
    {"movbe", BASIC_C, 22, 0},
    {"popcnt", BASIC_C, 23, 0},
    {"aes", BASIC_C, 25, 0},
    {"avx", BASIC_C, 28, YMM},
    {"fma", BASIC_C, 12, YMM},
    {"f16c", BASIC_C, 29, YMM},
    {"rdrnd", BASIC_C, 30, 0},
    {"lzcnt", EXTENDED_C, 5, 0},
    {"sse4a", EXTENDED_C, 6, 0},
    {"xop", EXTENDED_C, 11, YMM},
    {"fma4", EXTENDED_C, 16, YMM},
    {"tbm", EXTENDED_C, 21, 0},
    {"bmi", SEVEN_B, 3, 0},
    {"avx2", SEVEN_B, 5, YMM},
    {"bmi2", SEVEN_B, 8, 0},
    {"avx512f", SEVEN_B, 16, ZMM},
    {"avx512dq", SEVEN_B, 17, ZMM},
    {"rdseed", SEVEN_B, 18, 0},
    {"adx", SEVEN_B, 19, 0},
    {"avx512ifma", SEVEN_B, 21, ZMM},
    {"avx512er", SEVEN_B, 27, ZMM},
    {"avx512cd", SEVEN_B, 28, ZMM},
    {"sha", SEVEN_B, 29, 0},
    {"avx512bw", SEVEN_B, 30, ZMM},
    {"avx512vl", SEVEN_B, 31, ZMM},
    {"avx512vbmi", SEVEN_C, 1, ZMM},
    {"avx512vbmi2", SEVEN_C, 6, ZMM},
    {"gfni", SEVEN_C, 8, 0},
    {"vaes", SEVEN_C, 9, YMM},
    {"vpclmulqdq", SEVEN_C, 10, YMM},
    {"avx512vnni", SEVEN_C, 11, ZMM},
    {"avx512bitalg", SEVEN_C, 12, ZMM},
    {"avx512vpopcntdq", SEVEN_C, 14, ZMM},
    {"avx512fp16", SEVEN_D, 23, ZMM},
    {"avxvnni", SEVEN_ONE_A, 4, YMM},
    {"avx512bf16", SEVEN_ONE_A, 5, ZMM},
    {"avxifma", SEVEN_ONE_A, 23, YMM},
    {"avxvnniint8", SEVEN_ONE_D, 4, YMM},
    {"avxneconvert", SEVEN_ONE_D, 5, YMM},
    {"avxvnniint16", SEVEN_ONE_D, 10, YMM},
    {"apx_f", SEVEN_ONE_D, 21, APX},
};

#ifdef __x86_64__
#include <cpuid.h>

static void read_name(Processor *processor)
{
    unsigned words[13] = {0};
    for (unsigned part = 0; part < 3; part++)
        __get_cpuid(0x80000002 + part, &words[4 * part], &words[4 * part + 1], &words[4 * part + 2],
                    &words[4 * part + 3]);
    const char *name = (const char *)words;
    name += strspn(name, " ");
    size_t length = strnlen(name, sizeof processor->name - 1);
    while (length && name[length - 1] == ' ')
        length--;
    memcpy(processor->name, name, length);
}

Processor this_processor(void)
{
    enum { SAVES_STATE = 1 << 27 };
    Processor processor = {0};
    unsigned words[REGISTER_COUNT] = {0}, subleaves = 0, state = 0, unused = 0;
    read_name(&processor);
    __get_cpuid(1, &unused, &unused, &words[BASIC_C], &unused);
    __get_cpuid(0x80000001, &unused, &unused, &words[EXTENDED_C], &unused);
    if (__get_cpuid_count(7, 0, &subleaves, &words[SEVEN_B], &words[SEVEN_C], &words[SEVEN_D]) && subleaves > 0)
        __get_cpuid_count(7, 1, &words[SEVEN_ONE_A], &unused, &unused, &words[SEVEN_ONE_D]);
    if (words[BASIC_C] & SAVES_STATE)
        __asm__ volatile("xgetbv" : "=a"(state) : "c"(0) : "edx");
    for (int index = 0; index < COUNT_OF(FEATURES); index++) {
        const Feature *feature = &FEATURES[index];
        if ((words[feature->word] >> feature->bit & 1) && (state & feature->state) == feature->state)
            processor.features |= 1UL << index;
    }
    return processor;
}
#else
/* Only x86 has lists of instructions. */
Processor this_processor(void)
{
    return (Processor){"unknown processor", ~0UL};
}
#endif

const char *processor_lacks(Arena *arena, const Processor *processor, const char *instructions)
{
    for (const char *name = instructions; *(name += strspn(name, ",")); name += strcspn(name, ",")) {
        size_t length = strcspn(name, ",");
        bool has = false;
        for (int index = 0; index < COUNT_OF(FEATURES) && !has; index++)
            has = (processor->features >> index & 1) && strlen(FEATURES[index].name) == length &&
                  !strncmp(name, FEATURES[index].name, length);
        if (!has)
            return arena_string(arena, name, length);
    }
    return NULL;
}

void add_instruction_probe(Text *text)
{
    text_add(text, "\"\"\n");
    for (int index = 0; index < COUNT_OF(FEATURES); index++) {
        const char *name = FEATURES[index].name;
        char *macro = arena_string(text->arena, name, strlen(name));
        for (char *c = macro; *c; c++)
            *c = (char)(*c >= 'a' ? *c - 'a' + 'A' : *c); /* toupper() follows the program's locale */
        text_add(text, "#ifdef __%s__\n\"%s,\"\n#endif\n", macro, name);
    }
}

bool widens_instructions(const char *flag)
{
    if (strncmp(flag, "-m", 2) != 0)
        return false;
    flag += 2;
    bool widens = !strncmp(flag, "arch=", 5) || !strncmp(flag, "cpu=", 4) || !strncmp(flag, "sse4", 4) ||
                  !strncmp(flag, "apx", 3) || !strcmp(flag, "abm");
    for (int index = 0; index < COUNT_OF(FEATURES); index++)
        widens |= !strncmp(flag, FEATURES[index].name, strlen(FEATURES[index].name));
    return widens;
}
