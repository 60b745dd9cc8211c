/* Configs and users' scripts hold these names and the order of their operands, so neither may change. */
#include "autotune/specialize/verbs.h"

#include "ast/text.h"
#include "ast/walk.h"

#include <ctype.h>
#include <string.h>

#define LOOP given->loops[0]
#define OTHER given->loops[1]
#define N(index) given->numbers[index]

#define EACH_VERB(X)                                                                                                   \
    X(factor, "LOOP", LOOP)                                                                                            \
    X(expand, "LOOP", LOOP)                                                                                            \
    X(factor_out, "LOOP", LOOP)                                                                                        \
    X(isolate, "LOOP INNER", LOOP, OTHER)                                                                              \
    X(distribute, "LOOP", LOOP)                                                                                        \
    X(stage_keys, "LOOP size", LOOP, N(0))                                                                             \
    X(sum_first, "LOOP dimensions", LOOP, N(0))                                                                        \
    X(tabulate, "LOOP", LOOP)                                                                                          \
    X(balance, "LOOP", LOOP)                                                                                           \
    X(reassociate_across, "LOOP", LOOP)                                                                                \
    X(sum_in_variables, "LOOP", LOOP)                                                                                  \
    X(split_search, "LOOP", LOOP)                                                                                      \
    X(refine_roots, "LOOP", LOOP)                                                                                      \
    X(close_sums, "LOOP", LOOP)                                                                                        \
    X(split_scan, "LOOP size blocks", LOOP, N(0), N(1))                                                                \
    X(scan_in_lanes, "LOOP lanes", LOOP, N(0))                                                                         \
    X(scan_in_group, "LOOP items lanes copies", LOOP, N(0), N(1), N(2))                                                \
    X(pad, "LOOP group", LOOP, N(0))                                                                                   \
    X(carry_elements, "LOOP", LOOP)                                                                                    \
    X(copy_bins, "LOOP size copies", LOOP, N(0), N(1))                                                                 \
    X(promote_elements, "LOOP", LOOP)                                                                                  \
    X(recompute_carried, "LOOP", LOOP)                                                                                 \
    X(defer_last_values, "LOOP", LOOP)                                                                                 \
    X(fuse, "FIRST SECOND", LOOP, OTHER)                                                                               \
    X(inline, "ARRAY", given->array)                                                                                   \
    X(contract, "ARRAY", given->array)                                                                                 \
    X(interchange, "OUTER", LOOP)                                                                                      \
    X(split, "LOOP size", LOOP, N(0))                                                                                  \
    X(unroll, "LOOP", LOOP)                                                                                            \
    X(cut, "LOOP", LOOP)                                                                                               \
    X(peel, "LOOP", LOOP)                                                                                              \
    X(version, "LOOP iterations", LOOP, N(0))                                                                          \
    X(reorder_statements, "LOOP", LOOP)                                                                                \
    X(stage, "LOOP ARRAY", LOOP, given->array)                                                                         \
    X(mirror, "LOOP ARRAY", LOOP, given->array)                                                                        \
    X(tile_in_waves, "ROWS height width", LOOP, N(0), N(1))                                                            \
    X(sink, "LOOP", LOOP)                                                                                              \
    X(promote_accumulators, "LOOP", LOOP)                                                                              \
    X(share_factors, "ROWS", LOOP)                                                                                     \
    X(block, "ROWS COLUMNS rows groups lanes vectors depth", LOOP, OTHER,                                              \
      (whet_block_shape){N(0), N(1), N(2), N(3), N(4)})                                                                \
    X(block_in_strips, "ROWS COLUMNS rows groups lanes vectors depth strips bunch", LOOP, OTHER,                       \
      (whet_block_shape){N(0), N(1), N(2), N(3), N(4)}, N(5), N(6))                                                    \
    X(use_tiles, "TOP COLUMNS row_items column_items rows columns lanes depth matrix_units", LOOP, OTHER,              \
      (whet_tile_shape){N(0), N(1), N(2), N(3), N(4), N(5), N(6) != 0})                                                \
    X(tile_in_time, "TIME steps tile1 tile2 tile3 bands", LOOP, N(0), &N(1), N(4))                                     \
    X(fuse_steps, "TIME steps", LOOP, N(0))                                                                            \
    X(compute_per_tile, "FIRST LAST rows bands", LOOP, OTHER, N(0), N(1))                                              \
    X(skew_rows, "ROWS together height", LOOP, N(0), N(1))                                                             \
    X(use_threads, "LOOP ranges", LOOP, N(0))                                                                          \
    X(share_threads, "LOOP", LOOP)                                                                                     \
    X(use_lanes, "LOOP lanes copies", LOOP, N(0), N(1))                                                                \
    X(set_copies_apart, "LOOP", LOOP)                                                                                  \
    X(stream_stores, "LOOP", LOOP)                                                                                     \
    X(fetch_ahead, "LOOP", LOOP)                                                                                       \
    X(guess_bins, "LOOP count", LOOP, N(0))                                                                            \
    X(draft_results, "LOOP tile", LOOP, N(0))                                                                          \
    X(overlap_ends, "LOOP", LOOP)                                                                                      \
    X(use_tasks, "FIRST SECOND", LOOP, OTHER)                                                                          \
    X(use_groups, "LOOP items", LOOP, N(0))                                                                            \
    X(use_teams, "LOOP items teams", LOOP, N(0), N(1))                                                                 \
    X(use_items, "LOOP items depth", LOOP, N(0), N(1))

#define DEFINE(name, parameters, ...)                                                                                  \
    static void take_##name(whet_variant *variant, const Operands *given)                                              \
    {                                                                                                                  \
        whet_##name(variant, __VA_ARGS__);                                                                             \
    }
#define ROW(name, parameters, ...) {#name, parameters, take_##name},

EACH_VERB(DEFINE)

const Verb VERBS[] = {EACH_VERB(ROW){0}};

const Verb *verb_named(const char *name)
{
    for (const Verb *verb = VERBS; verb->name; verb++)
        if (strcmp(verb->name, name) == 0)
            return verb;
    return NULL;
}

StringList verb_parameters(Arena *arena, const Verb *verb)
{
    StringList parameters = {0};
    for (const char *at = verb->parameters; *at;) {
        size_t length = strcspn(at, " ");
        PUSH(arena, parameters, arena_string(arena, at, length));
        at += length + (at[length] != 0);
    }
    return parameters;
}

OperandKind operand_kind(const char *parameter)
{
    return islower((unsigned char)*parameter) ? OPERAND_NUMBER
           : strcmp(parameter, "ARRAY") == 0  ? OPERAND_ARRAY
                                              : OPERAND_LOOP;
}

static MentionList plain_mentions(Arena *arena, const Region *region, OperandKind kind)
{
    MentionList mentions = {0};
    if (kind == OPERAND_LOOP) {
        StmtList loops = stmt_loops(arena, region->body);
        FOR_EACH (loop, loops)
            PUSH(arena, mentions, (Mention){(*loop)->loop.iterator->label, (*loop)->loop.iterator});
        return mentions;
    }
    SymbolList symbols = stmt_used(arena, region->body);
    FOR_EACH (array, region->scratch)
        symbols_add(arena, &symbols, *array);
    FOR_EACH (symbol, symbols)
        if ((*symbol)->rank)
            PUSH(arena, mentions, (Mention){(*symbol)->name, *symbol});
    return mentions;
}

MentionList mentions_in(Arena *arena, const Region *region, OperandKind kind)
{
    MentionList plain = plain_mentions(arena, region, kind), mentions = {0};
    FOR_EACH (mention, plain) {
        int namesakes = 0, place = 0;
        FOR_EACH (other, plain) {
            namesakes += strcmp(other->word, mention->word) == 0;
            place = other == mention ? namesakes : place;
        }
        PUSH(arena, mentions,
             (Mention){namesakes > 1 ? arena_format(arena, "%s@%d", mention->word, place) : mention->word,
                       mention->symbol});
    }
    return mentions;
}

const char *word_for(Arena *arena, const Region *region, OperandKind kind, const Symbol *symbol)
{
    MentionList mentions = mentions_in(arena, region, kind);
    FOR_EACH (mention, mentions)
        if (mention->symbol == symbol)
            return mention->word;
    return NULL;
}

/* NULL if an operand has no name. */
static const char *line_for(Arena *arena, const Verb *verb, const Region *region, const Operands *given)
{
    Text line = {.arena = arena};
    text_add(&line, "%s", verb->name);
    StringList parameters = verb_parameters(arena, verb);
    int loops = 0, numbers = 0;
    FOR_EACH (parameter, parameters) {
        OperandKind kind = operand_kind(*parameter);
        const whet_loop *loop = kind == OPERAND_LOOP ? given->loops[loops++] : NULL;
        const Symbol *symbol = loop ? loop->iterator : kind == OPERAND_ARRAY ? given->array->symbol : NULL;
        const char *word = kind == OPERAND_NUMBER ? arena_format(arena, "%d", given->numbers[numbers++])
                                                  : word_for(arena, region, kind, symbol);
        if (!word)
            return NULL;
        text_add(&line, " %s", word);
    }
    return text_string(&line);
}

void end_pass_call(const PassCall *call)
{
    whet_variant *variant = call->variant;
    const Verb *verb = verb_named(call->function + strlen("whet_"));
    if (verb && variant->steps.count == call->first_step + 1)
        variant->steps.items[call->first_step].command = line_for(variant->arena, verb, call->before, &call->operands);
}
