/* Sets the original's work against the host's best rates. An array's bytes count once if its old contents are needed,
 * and once more if it is written, which is what no variant can do without. */
#include "ast/analysis/workload.h"
#include "ast/passes/normalize.h"
#include "autotune/measure/peak.h"
#include "autotune/tune/run.h"

#include <math.h>
#include <string.h>

/* Each rate is measured for this share of the time that the run has taken, within bounds. */
static const double PROBE_SHARE = 0.003, SHORTEST_PROBE = 0.003, LONGEST_PROBE = 0.06;
static const double PATIENCE_SECONDS = 10;

/* With cold caches even a few bytes come from memory, so its bandwidth is measured on at least so many. */
static const double UNCACHED_BYTES = 256 << 20;

/* In bytes, over all regions. */
typedef struct {
    const Symbol *array;
    double read, written, touched;
} Traffic;

typedef struct {
    const Arguments *arguments;
    const Device *device;
    bool cold;
    double probe_seconds;
    LIST(Traffic) traffic;
    Limit limit;
} Reckoning;

/* The argument that an array stands for, if that is one block of such numbers; or NULL. */
static const Argument *argument_of(const Arguments *arguments, const Symbol *array)
{
    if (array->parameter < 0 || array->table || array->address)
        return NULL;
    const Parameter *parameter = &arguments->program->parameters.items[array->parameter];
    return parameter->kind == PARAMETER_ARRAY && parameter->element_bytes == (size_t)scalar_bytes(array->type.scalar)
               ? &arguments->values[array->parameter]
               : NULL;
}

static bool look_up_supplied(const Symbol *array, long offset, long *value, void *data)
{
    const Argument *argument = argument_of(data, array);
    if (!argument || !argument->contents || offset < 0 || (size_t)offset >= argument->elements)
        return false;
    union {
        int8_t i8;
        int16_t i16;
        int32_t i32;
        int64_t i64;
    } element = {.i64 = 0};
    size_t bytes = (size_t)scalar_bytes(array->type.scalar);
    memcpy(&element, (const char *)argument->contents + (size_t)offset * bytes, bytes);
    *value = scalar_wrap(array->type.scalar, bytes == 1   ? element.i8
                                             : bytes == 2 ? element.i16
                                             : bytes == 4 ? element.i32
                                                          : element.i64);
    return true;
}

static void add_caveat(Arena *arena, Limit *limit, bool applies, const char *caveat)
{
    FOR_EACH (known, limit->caveats)
        applies = applies && strcmp(*known, caveat) != 0;
    if (applies)
        PUSH(arena, limit->caveats, caveat);
}

static bool same_memory(const Symbol *a, const Symbol *b)
{
    return a->spelling && b->spelling && !strcmp(a->spelling, b->spelling) && type_equal(a->type, b->type);
}

static void add_traffic(Arena *arena, Reckoning *reckoning, const ArrayUse *use)
{
    const Argument *argument = argument_of(reckoning->arguments, use->array);
    double span = argument ? fmin(use->span, (double)argument->elements) : use->span;
    double size = scalar_bytes(use->array->type.scalar), read = size * fmin(span, use->reads),
           written = size * fmin(span, use->writes);
    add_caveat(arena, &reckoning->limit, !use->span_is_exact,
               "it is not known just which elements are touched, so the bytes may be too many");
    FOR_EACH (known, reckoning->traffic)
        if (same_memory(known->array, use->array)) {
            known->read = fmax(known->read, use->read_first ? read - known->written : 0);
            known->written = fmax(known->written, written);
            known->touched = fmax(known->touched, fmax(read, written));
            return;
        }
    PUSH(arena, reckoning->traffic, (Traffic){use->array, use->read_first ? read : 0, written, fmax(read, written)});
}

/* Returns how many of the operations are on doubles. */
static double count_regions(Arena *arena, Reckoning *reckoning)
{
    const Program *program = reckoning->arguments->program;
    Limit *limit = &reckoning->limit;
    Pass pass = {.arena = arena, .analyzer = analyzer_new(arena, reckoning->arguments->integers)};
    pass.analyzer->program = program;
    double doubles = 0;
    FOR_EACH (region, program->regions) {
        Workload work =
            count_workload(pass.analyzer, normalize(&pass, *region), look_up_supplied, (void *)reckoning->arguments);
        limit->operations += work.float_operations + work.double_operations;
        doubles += work.double_operations;
        FOR_EACH (use, work.arrays)
            add_traffic(arena, reckoning, use);
        add_caveat(arena, limit, work.guessed_trips,
                   "it is not known how long some loops run, so the counts are guesses");
        add_caveat(arena, limit, work.guessed_branches, "a condition on the data is taken to hold half of the time");
        add_caveat(arena, limit, work.has_slow_operations,
                   "a division, a root or a library call counts as one operation, but costs several");
    }
    add_caveat(arena, limit, program->left_alone.count > 0,
               "loops that whet cannot model are not counted, and the loops inside them only once");
    add_caveat(arena, limit, program->regions.count > 1,
               "each run of loops between other code is counted once, whether it is reached or not");
    analyzer_free(pass.analyzer);
    return doubles;
}

static void reckon(Arena *arena, void *data)
{
    Reckoning *reckoning = data;
    Limit *limit = &reckoning->limit;
    double doubles = count_regions(arena, reckoning), read = 0, touched = 0;
    FOR_EACH (array, reckoning->traffic) {
        read += array->read;
        touched += array->touched;
        limit->bytes += array->read + array->written;
    }
    if (limit->operations == 0 && limit->bytes == 0)
        return;
    Peak peak = measure_peak(reckoning->device, reckoning->cold ? fmax(touched, UNCACHED_BYTES) : touched,
                             reckoning->probe_seconds);
    limit->operations_per_second = peak.float_operations / (1 + (doubles > 0 ? doubles / limit->operations : 0));

    /* Writes may travel beside the reads, but cannot make those faster. */
    limit->bytes_per_second = fmax(peak.bytes_read, peak.bytes_updated);
    if (read > 0)
        limit->bytes_per_second = fmin(limit->bytes_per_second, peak.bytes_read * limit->bytes / read);
}

static void carry_limit(Wire *wire, void *data)
{
    Limit *limit = &((Reckoning *)data)->limit;
    WIRE_VALUE(wire, *limit);
    WIRE_LIST(wire, limit->caveats);
    FOR_EACH (caveat, limit->caveats)
        wire_string(wire, caveat);
}

Limit find_limit(const Run *run, const Device *device)
{
    Reckoning reckoning = {run->request->arguments, device, run->request->goal.cold,
                           .probe_seconds = fmin(fmax(PROBE_SHARE * run_spent(run), SHORTEST_PROBE), LONGEST_PROBE)};
    ChildTask task = {reckon, carry_limit, &reckoning, PATIENCE_SECONDS, run->request->interrupt};
    const char *cause = NULL;
    ChildEnding ending = child_run(run->arena, &task, &cause);
    if (ending == CHILD_CRASHED || ending == CHILD_HUNG)
        run_report(run, EVENT_NOTE, NULL,
                   arena_format(run->arena, "the processor's limit could not be measured (%s)", cause));
    return ending == CHILD_DONE ? reckoning.limit : (Limit){0};
}
