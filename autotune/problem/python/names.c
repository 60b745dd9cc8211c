/* Finds what each name in a tree means, so that a wrong one is refused even where evaluation would not reach it. */
#include "autotune/problem/python/operations.h"

#include <string.h>

typedef struct {
    Arena *arena;
    StringList names;
    int sequence_offset;
    PyFormula *formula;
    const char *error;
    struct {
        const char *name;
        bool is_bound;
    } locals[PY_MOST_LOCALS];
    int local_count;
} Resolver;

static int find_local(const Resolver *resolver, const char *name)
{
    int slot = resolver->local_count - 1;
    while (slot >= 0 && strcmp(resolver->locals[slot].name, name) != 0)
        slot--;
    return slot;
}

static int find_name(const Resolver *resolver, const char *name)
{
    int slot = resolver->names.count - 1;
    while (slot >= 0 && strcmp(resolver->names.items[slot], name) != 0)
        slot--;
    return slot;
}

static void resolve_name(Resolver *resolver, PyNode *node, bool wants_sequence)
{
    const char *name = node->name;
    if ((node->slot = find_local(resolver, name)) >= 0) {
        node->kind = PY_LOCAL;
        if (!resolver->locals[node->slot].is_bound)
            resolver->error = arena_format(resolver->arena, "`%.60s` is used before its `for`", name);
        return;
    }
    if ((node->slot = find_name(resolver, name)) < 0) {
        bool is_truth = !strcmp(name, "true") || !strcmp(name, "false");
        resolver->error = arena_format(resolver->arena, "the name `%.60s` is not known%s", name,
                                       is_truth ? "; Python has True and False" : "");
        return;
    }
    node->slot += wants_sequence ? resolver->sequence_offset : 0;
    FOR_EACH (slot, resolver->formula->slots)
        if (*slot == node->slot)
            return;
    PUSH(resolver->arena, resolver->formula->slots, node->slot);
}

static const char *resolve_function(const Resolver *resolver, PyNode *node)
{
    Arena *arena = resolver->arena;
    const PyFunction *function = node->function = py_function(node->name);
    int count = node->operands.count;
    if (find_local(resolver, node->name) >= 0 || find_name(resolver, node->name) >= 0)
        return arena_format(arena, "`%.60s` is a value, and cannot be called", node->name);
    if (!function)
        return arena_format(arena, "the function `%.60s` is not supported; these are: %s", node->name,
                            py_function_names(arena));
    if (count < function->least || count > function->most)
        return arena_format(arena, "`%s` with %d argument%s is not supported", node->name, count,
                            count == 1 ? "" : "s");
    if (node->operands.items[0]->kind == PY_GENERATOR && (!function->takes_sequence || !strcmp(node->name, "len")))
        return arena_format(arena, "`%s` takes no generator", node->name);
    return NULL;
}

static void resolve(Resolver *resolver, PyNode *node, bool wants_sequence);

/* As in Python, all of its variables hide the outer names everywhere but in its first sequence. */
static void resolve_comprehension(Resolver *resolver, PyNode *node)
{
    PyNode **parts = node->operands.items;
    int outer = resolver->local_count;
    resolve(resolver, parts[1]->operands.items[0], true);
    for (int index = 1; index < node->operands.count; index++) {
        PyNode *clause = parts[index];
        if (clause->kind != PY_FOR || (clause->slot = find_local(resolver, clause->name)) >= outer)
            continue;
        if (resolver->local_count == PY_MOST_LOCALS) {
            resolver->error = arena_format(resolver->arena, "more than %d `for`s are nested", PY_MOST_LOCALS);
            return;
        }
        clause->slot = resolver->local_count++;
        resolver->locals[clause->slot].name = clause->name;
        resolver->locals[clause->slot].is_bound = false;
    }
    for (int index = 1; index < node->operands.count; index++) {
        if (index > 1)
            resolve(resolver, parts[index], false);
        if (parts[index]->kind == PY_FOR)
            resolver->locals[parts[index]->slot].is_bound = true;
    }
    resolve(resolver, parts[0], false);
    resolver->local_count = outer;
}

static void resolve(Resolver *resolver, PyNode *node, bool wants_sequence)
{
    if (resolver->error || (node->kind == PY_CALL && (resolver->error = resolve_function(resolver, node))))
        return;
    if (node->kind == PY_NAME) {
        resolve_name(resolver, node, wants_sequence);
    } else if (node->kind == PY_COMPREHENSION || node->kind == PY_GENERATOR) {
        resolve_comprehension(resolver, node);
    } else {
        bool first_is_sequence = node->kind == PY_FOR || node->kind == PY_SUBSCRIPT ||
                                 (node->kind == PY_CALL && node->function->takes_sequence && node->operands.count == 1);
        for (int index = 0; index < node->operands.count; index++)
            resolve(resolver, node->operands.items[index], first_is_sequence && !index);
    }
}

const char *py_resolve(Arena *arena, PyNode *root, StringList names, int sequence_offset, PyFormula *formula)
{
    Resolver resolver = {.arena = arena, .names = names, .sequence_offset = sequence_offset, .formula = formula};
    formula->root = root;
    resolve(&resolver, root, false);
    return resolver.error;
}
