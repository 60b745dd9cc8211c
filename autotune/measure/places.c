/* A member's name is its holder's and then some, so each `[]` is filled in on the way up from holder to holder. */
#include "autotune/measure/places.h"

#include "autotune/measure/shape.h"

#include <string.h>

const char *slot_name(const Sample *sample, int slot)
{
    int index = sample->layout->slots[slot].parameter;
    return index < 0 ? "the return value" : sample->arguments->program->parameters.items[index].name;
}

/* Turns an element's number among all rows into its number in the row that is returned. */
static size_t find_row(const Layout *layout, int slot, size_t *element)
{
    size_t row = 0;
    for (; row + 1 < layout->slots[slot].row_count && *element >= layout_row_elements(layout, slot, row); row++)
        *element -= layout_row_elements(layout, slot, row);
    return row;
}

const char *row_name(Arena *arena, const Sample *sample, int slot, size_t row)
{
    const Parameter *parameters = sample->arguments->program->parameters.items, *member = &parameters[slot];
    if (!member->many)
        return member->name;
    const Parameter *holder = &parameters[member->holder];
    const char *rest = member->name + strlen(holder->name);
    if (holder->single)
        return arena_format(arena, "%s%s", row_name(arena, sample, member->holder, row), rest);
    size_t element = row;
    const char *outer = row_name(arena, sample, member->holder, find_row(sample->layout, member->holder, &element));
    return arena_format(arena, "%s[%zu]%s", outer, element, rest + strlen("[]"));
}

const char *place_name(Arena *arena, const Sample *sample, int slot, size_t at)
{
    const Program *program = sample->arguments->program;
    const Slot *described = &sample->layout->slots[slot];
    const Parameter *parameter = slot_parameter(sample, slot);
    if (!parameter || parameter->kind == PARAMETER_SCALAR)
        return arena_format(arena, "`%s`", slot_name(sample, slot));

    size_t index = at / described->element_bytes, offset = at % described->element_bytes, element = index;
    size_t row = find_row(sample->layout, slot, &element);
    for (int i = slot + 1; i < program->parameters.count; i++) {
        const Parameter *member = &program->parameters.items[i];
        if (member->origin == ORIGIN_MEMBER && member->holder == slot && member->offset == offset &&
            (!parameter->single || element == 0))
            return arena_format(arena, "`%s`", row_name(arena, sample, i, parameter->single ? row : index));
    }
    const char *name = row_name(arena, sample, slot, row);
    if (!parameter->single || !parameter->own_elements)
        name = arena_format(arena, "%s[%zu]", name, element);
    return numbers_in_element(parameter) == 1 ? arena_format(arena, "`%s`", name)
                                              : arena_format(arena, "`%s`, at byte %zu,", name, offset);
}
