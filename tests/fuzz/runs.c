#include "tests/fuzz/runs.h"

#include "ast/program.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <unistd.h>

enum { MARGIN = 4096 /* numbers before a pointer, for negative subscripts */, MOST_NUMBERS = 1 << 19 };

/* A run that leaves its blocks, takes too long, or under relaxed math nears the end of the exact floats, traps. */
const char REFERENCE_SUPPORT[] =
    "#include <string.h>\n"
    "extern float bins[64];\n"
    "static struct block { char *memory; long bytes, low, high, filled; } *blocks;\n"
    "static void (*reach)(void *, long), *reach_data;\n"
    "static long block_count, steps, relaxed;\n"
    "static void *trace(const void *element, long bytes) {\n"
    "    long bin = (long)element - (long)bins;\n"
    "    if (!bytes || (bin >= 0 && bin + bytes <= sizeof bins)) return (void *)element;\n"
    "    for (struct block *b = blocks; b < blocks + block_count; b++) {\n"
    "        long at = (long)element - (long)b->memory;\n"
    "        if (at < 0 || bytes < 0 || at + bytes > b->bytes) continue;\n"
    "        if (at < b->low) b->low = at;\n"
    "        if (at + bytes > b->high) b->high = at + bytes, reach(reach_data, b - blocks);\n"
    "        if (steps++ < 6000000) return (void *)element;\n"
    "    }\n"
    "    __builtin_trap();\n"
    "}\n"
    "static void check(double x) { if (steps++ > 6000000 || (relaxed && !(x < 1e6 && x > -1e6))) __builtin_trap(); }\n"
    "static void copy(char *to, const char *from, long bytes) {\n"
    "    if (to < from + bytes && from < to + bytes) __builtin_trap();\n"
    "    memcpy(trace(to, bytes), trace(from, bytes), bytes);\n"
    "}\n"
    "#define memcpy(to, from, bytes) copy((char *)(to), (const char *)(from), bytes)\n"
    "#define memset(to, byte, bytes) memset(trace(to, bytes), byte, bytes)\n"
    "#define TRACE(x) (*({ __auto_type at = &(x); (__typeof__(at))trace(at, sizeof *at); }))\n"
    "#define CHECK(x) ({ __auto_type checked = (x); check(checked); checked; })\n";

const char *reference_text(Arena *arena, const Function *function)
{
    Text text = {.arena = arena};
    text_add(&text,
             "%slong %s_reference(struct block *given, void (*hook)(void *, long), void *data, void *const *a)\n{\n",
             render(arena, function->marked, true), function->name);
    text_add(&text, "blocks = given, reach = hook, reach_data = data, block_count = %d, relaxed = %d;\nreturn %s(",
             BLOCK_COUNT, !function->exact, function->name);
    for (int k = 0; k < SIZE_COUNT; k++)
        text_add(&text, "*(%s *)a[%d], ", function->size_type, k);
    text_add(&text, "*(float *)a[%d]", SIZE_COUNT);
    for (int k = 0; k < FIRST_ARRAY + function->arrays.count; k++)
        text_add(&text, ", a[%d]", SIZE_COUNT + 1 + k);
    text_add(&text, ");\n}\n");
    return text_string(&text);
}

Run random_run(Random *random, const Function *function, bool large)
{
    Run run = {.seed = random_bits(random)};
    int side = function->depth <= 1 ? 60000 : function->depth == 2 ? 230 : 36, most = function->depth > 2 ? 24 : 150;
    for (int k = 0; k < SIZE_COUNT - 1; k++)
        run.sizes[k] = large                ? side + below(random, side / 2)
                       : chance(random, 25) ? ONE_OF(random, int, 0, 1, 1, 2, 3, 16, 32)
                                            : 2 + below(random, chance(random, 50) ? 20 : most);
    long widest = run.sizes[0] > run.sizes[1] ? run.sizes[0] : run.sizes[1];
    widest = widest > run.sizes[2] ? widest : run.sizes[2];
    run.sizes[3] = chance(random, 75) ? widest + below(random, 4) : below(random, (int)widest + 1);
    run.special = function->exact && chance(random, 25);
    run.guard_start = chance(random, 30);
    int first = below(random, function->arrays.count), second = below(random, function->arrays.count);
    if (chance(random, 40) && function->arrays.items[first].kind == function->arrays.items[second].kind) {
        run.alias = first;
        run.aliased = second;
        run.shift = ONE_OF(random, int, 0, 0, 0, 1, 2, 7, (int)run.sizes[0]);
    }
    return run;
}

static const Kind *block_kind(const Function *function, int block)
{
    return block >= FIRST_ARRAY ? function->arrays.items[block - FIRST_ARRAY].kind
                                : &KINDS[block == OUT_BLOCK ? DOUBLE : INT];
}

static long number_bytes(const Function *function, int block)
{
    return (long)scalar_bytes(block_kind(function, block)->scalars[0]);
}

/* Under relaxed math the numbers are small integers, whose sums and products are the same in any order. */
static void make_number(const Function *function, const Run *run, int block, long position, void *number)
{
    Random *random = &(Random){run->seed + (uint64_t)(position * BLOCK_COUNT + block) * 0x2545F4914F6CDD1DU};
    Scalar scalar = block_kind(function, block)->scalars[position & 1];
    long integer = function->exact ? below(random, 401) - 200 : below(random, 7) - (scalar == TYPE_U32 ? 0 : 3);
    if (block == INDEX_BLOCK)
        integer = below(random, (int)run->sizes[0]);
    else if (block == SHAPE_BLOCK)
        integer = run->sizes[position % SIZE_COUNT];
    double real = function->exact ? (double)integer / 97 : (double)integer;
    if (run->special && chance(random, 6))
        real = ONE_OF(random, double, NAN, INFINITY, -INFINITY, -0.0, 0.0, 1e-41, 3e38);
    float single = (float)real;
    /* Integers are little-endian, here and among the arguments. */
    memcpy(number,
           scalar == TYPE_F32   ? (void *)&single
           : scalar == TYPE_F64 ? (void *)&real
                                : &integer,
           (size_t)number_bytes(function, block));
}

static void fill(const Function *function, const Run *run, int block, char *memory, long begin, long end)
{
    long bytes = number_bytes(function, block);
    for (long at = begin; at < end; at += bytes)
        make_number(function, run, block, at / bytes, memory + at);
}

char *map(long bytes, int protection, int sharing)
{
    char *memory = mmap(NULL, (size_t)bytes, protection, sharing | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        abort();
    return memory;
}

/* Blocks lie far apart, so that a subscript which leaves one does not land in another and pass for defined. */
enum { GAP = 1 << 30 };

static Block block_new(long bytes)
{
    char *memory = map(GAP + bytes, PROT_NONE, MAP_PRIVATE);
    if (mmap(memory, (size_t)bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS | MAP_FIXED, -1, 0) ==
        MAP_FAILED)
        abort();
    return (Block){memory, bytes, bytes, 0, 0};
}

Trace *trace_new(const Function *function, const Run *run)
{
    Trace *trace = (Trace *)map(sizeof *trace, PROT_READ | PROT_WRITE, MAP_SHARED);
    long side = 17, numbers = 4;
    for (int k = 0; k < SIZE_COUNT; k++)
        side = run->sizes[k] > side ? run->sizes[k] : side;
    for (int k = 0; k < function->rank; k++)
        numbers = numbers * (side + 4) < MOST_NUMBERS ? numbers * (side + 4) : MOST_NUMBERS;
    for (int k = 0; k < FIRST_ARRAY + function->arrays.count; k++) {
        long wanted = k == INDEX_BLOCK ? side : k < FIRST_ARRAY ? 0 : numbers;
        long bytes = (MARGIN + wanted + 512) * number_bytes(function, k);
        trace->blocks[k] = block_new(bytes);
    }
    return trace;
}

void trace_free(Trace *trace)
{
    for (int k = 0; k < BLOCK_COUNT && trace->blocks[k].memory; k++)
        munmap(trace->blocks[k].memory, (size_t)(GAP + trace->blocks[k].bytes));
    munmap(trace, sizeof *trace);
}

typedef struct {
    void *pointers[SIZE_COUNT + 1 + BLOCK_COUNT];
    float alpha;
} Call;

static void bind_arguments(Call *call, const Function *function, const Run *run, char *const memory[])
{
    for (int k = 0; k < SIZE_COUNT; k++)
        call->pointers[k] = (void *)&run->sizes[k];
    call->alpha = function->exact ? 0.7F : -2;
    call->pointers[SIZE_COUNT] = &call->alpha;
    for (int k = 0; k < FIRST_ARRAY + function->arrays.count; k++) {
        bool alias = run->alias != run->aliased && k == FIRST_ARRAY + run->alias;
        long offset = MARGIN + (alias ? run->shift * block_kind(function, k)->width : 0);
        call->pointers[SIZE_COUNT + 1 + k] =
            memory[alias ? FIRST_ARRAY + run->aliased : k] + offset * number_bytes(function, k);
    }
}

typedef struct {
    const Function *function;
    const Run *run;
    Block *blocks;
    long page;
} Filler;

/* Fills a block to past the pages that a variant will be given. */
static void reach(void *data, long k)
{
    const Filler *filler = data;
    Block *block = &filler->blocks[k];
    long start = MARGIN * number_bytes(filler->function, (int)k), page = filler->page;
    long end = ((block->high > start ? block->high : start) / page + 3) * page;
    end = end < block->bytes ? end : block->bytes;
    fill(filler->function, filler->run, (int)k, block->memory, block->filled, end);
    block->filled = end > block->filled ? end : block->filled;
}

void run_reference(ReferenceEntry *entry, const Function *function, const Run *run, Trace *trace)
{
    /* A counter that wraps round can keep a loop with no access busy for a minute. */
    setitimer(ITIMER_VIRTUAL, &(struct itimerval){.it_value.tv_sec = 1}, NULL);
    Filler filler = {function, run, trace->blocks, sysconf(_SC_PAGESIZE)};
    char *memory[BLOCK_COUNT] = {0};
    for (int k = 0; k < FIRST_ARRAY + function->arrays.count; k++) {
        memory[k] = trace->blocks[k].memory;
        reach(&filler, k);
    }
    Call call;
    bind_arguments(&call, function, run, memory);
    trace->result = entry(trace->blocks, reach, &filler, call.pointers);

    /* To read one member, the whole struct must be there. */
    Block *shape = &trace->blocks[SHAPE_BLOCK];
    if (shape->low < shape->high) {
        shape->low = MARGIN * (long)sizeof(int);
        shape->high = shape->low + 3 * (long)sizeof(int);
    }
}

static double read_number(Scalar scalar, const char *number)
{
    union {
        float single;
        double real;
        long integer;
    } copy = {.integer = 0};
    memcpy(&copy, number, (size_t)scalar_bytes(scalar));
    return scalar == TYPE_F32 ? copy.single : scalar == TYPE_F64 ? copy.real : (double)copy.integer;
}

/* Bit for bit, but that C leaves a NaN's bits open, and relaxed math the sign of a zero. */
static bool same_number(Scalar scalar, bool exact, const char *expected, const char *actual)
{
    double first = read_number(scalar, expected), second = read_number(scalar, actual);
    return !memcmp(expected, actual, (size_t)scalar_bytes(scalar)) ||
           (scalar_is_float(scalar) && ((isnan(first) && isnan(second)) || (!exact && first == second)));
}

static const char *block_name(const Function *function, int block)
{
    return block < FIRST_ARRAY ? (const char *[]){"index", "shape", "out"}[block]
                               : function->arrays.items[block - FIRST_ARRAY].name;
}

/* Maps the pages that hold what the reference touched, and returns where the block would start. `*open` is the part of
 * the block that they cover. Nothing is unmapped: the process ends after a few runs. */
static char *guarded_copy(const Function *function, const Run *run, int k, const Block *block, Span *open)
{
    long page = sysconf(_SC_PAGESIZE);
    char *memory = map(block->bytes + 4 * page, PROT_NONE, MAP_PRIVATE) + page;
    if (block->low >= block->high)
        return memory;
    /* memset and memcpy may touch a part of a number. */
    long bytes = number_bytes(function, k);
    long low = block->low / bytes * bytes, high = (block->high + bytes - 1) / bytes * bytes;
    long shift = page - (run->guard_start ? low : high) % page;
    long begin = (shift + low) / page * page, end = (shift + high + page - 1) / page * page;
    open->begin = (size_t)(begin > shift ? begin - shift : 0);
    open->end = (size_t)(end - shift < block->bytes ? end - shift : block->bytes);
    mprotect(memory + begin, (size_t)(end - begin), PROT_READ | PROT_WRITE);
    fill(function, run, k, memory + shift, (long)open->begin, (long)open->end);
    if (k >= FIRST_ARRAY ? function->arrays.items[k - FIRST_ARRAY].constant && run->alias == run->aliased
                         : k != OUT_BLOCK)
        mprotect(memory + begin, (size_t)(end - begin), PROT_READ);
    return memory + shift;
}

/* Returns the first difference, or NULL. */
const char *run_variant(Arena *arena, VariantEntry *entry, whet_context_1 *context, const Function *function,
                        const Run *run, const Trace *trace)
{
    char *memory[BLOCK_COUNT] = {0};
    Span open[BLOCK_COUNT] = {0};
    int count = FIRST_ARRAY + function->arrays.count;
    for (int k = 0; k < count; k++)
        memory[k] = guarded_copy(function, run, k, &trace->blocks[k], &open[k]);
    Call call;
    long result = 0;
    bind_arguments(&call, function, run, memory);
    entry(context, call.pointers, &result);

    for (int k = 0; k < count; k++)
        for (size_t bytes = (size_t)number_bytes(function, k), at = open[k].begin; at < open[k].end; at += bytes) {
            Scalar scalar = block_kind(function, k)->scalars[at / bytes & 1];
            const char *expected = trace->blocks[k].memory + at, *actual = memory[k] + at;
            if (!same_number(scalar, function->exact, expected, actual))
                return arena_format(arena, "number %ld of `%s` is %.17g, and should be %.17g",
                                    (long)(at / bytes) - MARGIN, block_name(function, k), read_number(scalar, actual),
                                    read_number(scalar, expected));
        }
    return result == trace->result
               ? NULL
               : arena_format(arena, "it returns %ld, and should return %ld", result, trace->result);
}
