/* For timing, rows follow each other as a loop of malloc calls leaves them. For checks each gets pages of its own, and
 * an unreadable one after them, unless there are too many for the kernel to keep apart. */
#include "autotune/measure/placement.h"

#include <unistd.h>

enum { MALLOC_OFFSET = 16, VECTOR_BYTES = 64 };

static size_t round_up(size_t bytes, size_t unit)
{
    return (bytes + unit - 1) / unit * unit;
}

Berth place_row(const Layout *layout, int slot, size_t row, Placement placement, size_t begin)
{
    const Slot *described = &layout->slots[slot];
    size_t page = (size_t)getpagesize();
    size_t bytes = described->many ? layout_row_bytes(layout, slot, row) : described->span;
    if (described->many && (placement == PLACE_AS_MALLOC || !described->guarded)) {
        size_t gap = placement == PLACE_AT_START ? VECTOR_BYTES : MALLOC_OFFSET;
        size_t end = begin + gap + round_up(bytes, gap);
        return (Berth){begin, begin + gap, end, end};
    }
    size_t end = begin + round_up(bytes + MALLOC_OFFSET, page);
    size_t start = placement == PLACE_AT_END     ? end - bytes
                   : placement == PLACE_AT_START ? begin
                                                 : begin + MALLOC_OFFSET;
    return (Berth){begin, start, end, end + page};
}
