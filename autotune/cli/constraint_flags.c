#include "autotune/cli/constraint_flags.h"

#include "ast/walk.h"
#include "autotune/specialize/handles.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

static StringList pieces_of(Arena *arena, const char *text, char separator)
{
    StringList pieces = {0};
    do {
        const char *end = strchrnul(text, separator);
        PUSH(arena, pieces, arena_string(arena, text, (size_t)(end - text)));
        text = end;
    } while (*text++);
    return pieces;
}

/* 0 unless it is a positive number. */
static int number_of(const char *text)
{
    char *end = NULL;
    long number = strtol(text, &end, 10);
    return isdigit((unsigned char)*text) && !*end && number <= INT_MAX ? (int)number : 0;
}

static bool read_tag(Arena *arena, const char *value, ConstraintFlag *flag)
{
    StringList sides = pieces_of(arena, value, '=');
    if (sides.count != 2)
        return false;
    StringList words = pieces_of(arena, sides.items[1], ':');
    PUSH(arena, flag->loops, sides.items[0]);
    while (tag_name(flag->tag) && strcmp(tag_name(flag->tag), words.items[0]) != 0)
        flag->tag++;
    flag->size = words.count == 2 ? number_of(words.items[1]) : 0;
    return tag_name(flag->tag) && (words.count == 1 || flag->size);
}

static bool read_lines(Arena *arena, const char *value, ConstraintFlag *flag)
{
    StringList sides = pieces_of(arena, value, flag->kind == FLAG_ORDER ? ',' : ':');
    if (sides.count != 2)
        return false;
    for (int side = 0; side < 2; side++) {
        StringList lines = pieces_of(arena, sides.items[side], ',');
        FOR_EACH (line, lines) {
            if (!number_of(*line))
                return false;
            PUSH(arena, flag->lines[side], number_of(*line));
        }
    }
    return true;
}

const char *read_constraint(Arena *arena, ConstraintKind kind, const char *option, const char *value,
                            ConstraintFlags *flags)
{
    static const char *const FORMS[] = {
        [FLAG_TAG] = "LOOP=TAG or LOOP=TAG:SIZE, with one of group, local, threads, vector, unroll, ilp, sequential",
        [FLAG_PRIORITY] = "two or more loops, as in k,i,j",
        [FLAG_ORDER] = "the lines of two statements, as in 7,5",
        [FLAG_APART] = "two groups of lines, as in 4,6:5,7"};
    ConstraintFlag flag = {kind, .text = arena_format(arena, "%s %s", option, value)};
    if (kind == FLAG_PRIORITY)
        flag.loops = pieces_of(arena, value, ',');
    if (!(kind == FLAG_TAG        ? read_tag(arena, value, &flag)
          : kind == FLAG_PRIORITY ? flag.loops.count > 1
                                  : read_lines(arena, value, &flag)))
        return arena_format(arena, "%s: expected %s", flag.text, FORMS[kind]);
    PUSH(arena, *flags, flag);
    return NULL;
}

static const whet_loop *loop_labelled(const whet_region *nest, const char *label)
{
    whet_loop *const *loop = whet_loops(nest);
    while (*loop && strcmp((*loop)->iterator->label, label) != 0)
        loop++;
    return *loop;
}

typedef struct {
    whet_variant *variant;
    int line;
    LIST(const whet_statement *) found;
} LineSearch;

static bool search_line(const Stmt *stmt, void *data)
{
    LineSearch *search = data;
    if (stmt->kind != STMT_BLOCK && stmt->kind != STMT_FOR && stmt->location.line == search->line)
        PUSH(search->variant->arena, search->found, statement_handle(search->variant, stmt));
    return true;
}

/* NULL if one of the lines has none. */
static const whet_statement *const *statements_on(const whet_region *nest, LineList lines)
{
    LineSearch search = {.variant = nest->variant};
    FOR_EACH (line, lines) {
        int before = search.found.count;
        search.line = *line;
        stmt_visit(current_loop(whet_outermost(nest)), search_line, &search);
        if (search.found.count == before)
            return NULL;
    }
    PUSH(nest->variant->arena, search.found, NULL);
    return search.found.items;
}

/* Returns false, with nothing stated, if the nest lacks something that the flag names. */
static bool state_flag(whet_constraints *constraints, const whet_region *nest, const ConstraintFlag *flag)
{
    const whet_statement *const *first = statements_on(nest, flag->lines[0]);
    const whet_statement *const *second = statements_on(nest, flag->lines[1]);
    FOR_EACH (label, flag->loops)
        if (!loop_labelled(nest, *label))
            return false;
    if (!first || !second)
        return false;
    if (flag->kind == FLAG_TAG)
        whet_tag(constraints, loop_labelled(nest, flag->loops.items[0]), flag->tag, flag->size);
    if (flag->kind == FLAG_APART)
        whet_keep_apart(constraints, first, second);
    for (int k = 1; k < flag->loops.count; k++)
        whet_prioritize(constraints, loop_labelled(nest, flag->loops.items[k - 1]),
                        loop_labelled(nest, flag->loops.items[k]));
    for (; flag->kind == FLAG_ORDER && *first; first++)
        for (const whet_statement *const *later = second; *later; later++)
            whet_order(constraints, *first, *later);
    return true;
}

static bool applies(const whet_region *nest)
{
    return whet_outermost(nest);
}

static void specialize(whet_variant *variant, const whet_region *nest)
{
    const ConstraintFlags *flags = variant->request->listing->user;
    whet_constraints *constraints = whet_constraints_for(nest);
    FOR_EACH (flag, *flags)
        flag->met |= state_flag(constraints, nest, flag);
    whet_schedule(variant, constraints);
}

const whet_specializer flag_specializer = {"flags", WHET_NEST, applies, specialize};
