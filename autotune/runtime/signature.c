#include "autotune/runtime/signature.h"

#include "autotune/runtime/numbers.h"

#include <string.h>

enum { MOST_SLOTS = 2048, LARGEST_RESULT = 1 << 16 }; /* a call keeps them on its stack */

static bool same_operand(const Operand *a, const Operand *b)
{
    return !strcmp(a->shown.name, b->shown.name) && a->shown.role == b->shown.role && a->shown.type == b->shown.type &&
           a->shown.element_bytes == b->shown.element_bytes;
}

bool same_signature(const Loading *a, const Loading *b)
{
    bool same = a->operands.count == b->operands.count &&
                (a->result && b->result ? same_operand(a->result, b->result) : a->result == b->result);
    for (int index = 0; same && index < a->operands.count; index++)
        same = same_operand(&a->operands.items[index], &b->operands.items[index]);
    return same;
}

int signature_find(const Signature *signature, const char *name)
{
    for (int index = 0; index < signature->count; index++)
        if (*name == *signature->slots[index].operand.shown.name &&
            !strcmp(name, signature->slots[index].operand.shown.name))
            return index;
    return -1;
}

bool slot_is_number(const Slot *slot)
{
    return slot->operand.shown.role == WHET_SCALAR && slot->operand.shown.type != WHET_OTHER;
}

size_t slot_copied_bytes(const Slot *slot)
{
    const whet_parameter *shown = &slot->operand.shown;
    bool by_address = shown->type == WHET_OTHER || shown->type == WHET_LONG_DOUBLE;
    return shown->role == WHET_SCALAR && by_address ? shown->element_bytes : 0;
}

static const char *read_slot(Arena *arena, EntryPointers entries, int index, int parameters, Slot *slot)
{
    slot->operand = entries.items[0]->loading->operands.items[index];
    whet_parameter *shown = &slot->operand.shown;
    for (int older = 1; !shown->default_value && older < entries.count; older++)
        shown->default_value = entries.items[older]->loading->operands.items[index].shown.default_value;
    if ((slot->operand.formula && !(slot->length = formula_parse(arena, slot->operand.formula, parameters))) ||
        (slot->operand.first && !(slot->first = formula_parse(arena, slot->operand.first, parameters))))
        return arena_format(arena, "the formula for the length of `%s` is damaged", shown->name);
    bool takes_null = shown->role == WHET_POINTER || shown->role == WHET_CALLBACK;
    if (shown->default_value &&
        (slot_is_number(slot) ? !value_from_text(shown->type, shown->default_value, &slot->usual)
                              : !takes_null || strcmp(shown->default_value, "NULL") != 0))
        return arena_format(arena, "`%s` cannot have the default %s", shown->name, shown->default_value);
    return NULL;
}

const char *signature_read(Arena *arena, EntryPointers entries, Signature *signature)
{
    const Loading *loading = entries.items[0]->loading;
    int parameters = loading->operands.count;
    if (parameters >= MOST_SLOTS)
        return "it has too many parameters";
    if (loading->result && loading->result->shown.element_bytes > LARGEST_RESULT)
        return "its result is larger than 64 KiB; pass a pointer to it instead";
    *signature = (Signature){.function = entries.items[0]->function,
                             .slots = NEW_ARRAY(arena, Slot, parameters + 1),
                             .declared = loading->declared_count,
                             .parameters = parameters,
                             .count = parameters + (loading->result != NULL),
                             .has_state = loading->has_state};
    if (loading->result)
        signature->slots[parameters].operand = *loading->result;
    const char *problem = NULL;
    for (int index = 0; index < parameters && !problem; index++) {
        Slot *slot = &signature->slots[index];
        problem = read_slot(arena, entries, index, parameters, slot);
        signature->copied_bytes += 2 * slot_copied_bytes(slot);
        for (const Slot *earlier = signature->slots; slot->length && earlier < slot; earlier++)
            if (earlier->length && !strcmp(earlier->operand.formula, slot->operand.formula))
                slot->length = earlier->length;
    }
    return problem;
}
