/* A function may swap two rows or return a pointer into an array, so where a pointer is left is a result too. */
#include "autotune/measure/links.h"

#include <dlfcn.h>
#include <string.h>

/* Of the pointer in one element of a holder: `index` counts through all of its rows. */
static char *linked_address(const Stage *stage, const Link *link, size_t row, size_t element, size_t index)
{
    if (link->target < 0 || (link->single && element > 0))
        return NULL;
    size_t target_row = !stage->layout->slots[link->target].many ? 0 : link->single ? row : index;
    return stage_row(stage, link->target, target_row);
}

void links_connect(const Stage *stage, int slot)
{
    const Layout *layout = stage->layout;
    const Slot *holder = &layout->slots[slot];
    for (int k = 0; k < holder->link_count; k++) {
        const Link *link = &layout->links[holder->first_link + k];
        for (size_t row = 0, index = 0; row < holder->row_count; row++)
            for (size_t element = 0; element < layout_row_elements(layout, slot, row); element++) {
                char *address = linked_address(stage, link, row, element, index++);
                memcpy(stage_row(stage, slot, row) + element * holder->element_bytes + link->offset, &address,
                       sizeof address);
            }
    }
}

/* The last row that starts at or before the address, or else the first. Rows lie in order. */
static size_t nearest_row(const Stage *stage, int slot, uintptr_t address)
{
    size_t low = 0, high = stage->layout->slots[slot].row_count;
    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;
        if ((uintptr_t)stage->pens[slot].rows[middle] <= address)
            low = middle;
        else
            high = middle;
    }
    return low;
}

/* Globals touch, so the end of one array counts only where no other starts. */
static uint64_t code_of(const Stage *stage, const char *pointer)
{
    const Layout *layout = stage->layout;
    for (size_t past = 0; pointer && past <= 1; past++)
        for (int slot = 0; slot < layout->slot_count; slot++) {
            if (!slot_is_memory(&layout->slots[slot]) || layout->slots[slot].row_count == 0)
                continue;
            size_t row = nearest_row(stage, slot, (uintptr_t)pointer);
            size_t offset = (uintptr_t)pointer - (uintptr_t)stage_row(stage, slot, row);
            if (offset < layout_row_bytes(layout, slot, row) + past)
                return (uint64_t)(slot + 1) << 48 | (row * 0x9E3779B97F4A7C15U >> 16 ^ offset);
        }
    Dl_info library;
    return !pointer ? POINTER_NULL : dladdr(pointer, &library) ? POINTER_STATIC : POINTER_ALLOCATED;
}

void links_encode(const Stage *stage, int slot, char *copy)
{
    const Layout *layout = stage->layout;
    const Slot *holder = &layout->slots[slot];
    for (int k = 0; k < holder->link_count; k++) {
        const Link *link = &layout->links[holder->first_link + k];
        for (size_t row = 0, index = 0; row < holder->row_count; row++)
            for (size_t element = 0; element < layout_row_elements(layout, slot, row); element++, index++) {
                char *place = copy + index * holder->element_bytes + link->offset;
                const char *pointer;
                memcpy((void *)&pointer, place, sizeof pointer);
                uint64_t code =
                    pointer == linked_address(stage, link, row, element, index) ? 0 : code_of(stage, pointer);
                memcpy(place, &code, sizeof code);
            }
    }
}
