/* Timings carry over to production only if the arrays lie as they do there: in private memory, at malloc's alignment,
 * and on huge pages where NumPy would ask for them. So calls do not work on the shared sample itself. */
#include "autotune/measure/stage.h"

#include "autotune/measure/links.h"
#include "autotune/measure/placement.h"

#include <errno.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { CANARY = 0xA5, HUGE_PAGE_THRESHOLD = 1 << 22 };

static bool has_pen(const Slot *slot)
{
    return (slot->kind == SLOT_VALUE || slot->kind == SLOT_BLOCK) && slot->host < 0;
}

static void close_pen(Pen *pen)
{
    if (pen->begin)
        munmap(pen->begin - GUARD_BYTES, (size_t)(pen->end - pen->begin) + 2 * (size_t)GUARD_BYTES);
    pen->begin = pen->end = NULL;
}

static bool open_pen(Stage *stage, int slot)
{
    const Slot *described = &stage->layout->slots[slot];
    size_t page = (size_t)getpagesize();
    Berth berth = {0};
    for (size_t row = 0; row < described->row_count; row++)
        berth = place_row(stage->layout, slot, row, stage->placement, berth.next);
    size_t inside = (berth.end + page - 1) / page * page;
    char *memory = mmap(NULL, inside + 2 * (size_t)GUARD_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        return false;
    Pen *pen = &stage->pens[slot];
    pen->begin = memory + GUARD_BYTES;
    pen->end = pen->begin + inside;
    if (described->span >= HUGE_PAGE_THRESHOLD && !described->many)
        madvise(pen->begin, inside, MADV_HUGEPAGE);
    return mprotect(pen->begin, inside, PROT_READ | PROT_WRITE) == 0;
}

bool stage_open(Stage *stage, int descriptor)
{
    struct stat status;
    void *file = MAP_FAILED;
    if (fstat(descriptor, &status) == 0)
        file = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_SHARED, descriptor, 0);
    if (file == MAP_FAILED)
        return false;
    const Layout *layout = file;
    size_t largest = 1;
    for (int i = 0; i < layout->slot_count; i++)
        if ((layout->slots[i].many || layout->slots[i].link_count > 0) && layout->slots[i].bytes > largest)
            largest = layout->slots[i].bytes;
    *stage = (Stage){.descriptor = descriptor,
                     .layout = layout,
                     .rows = (char **)calloc(layout->row_count, sizeof(char *)),
                     .gathered = malloc(largest)};
    for (int i = 0; i < layout->slot_count && stage->rows; i++)
        stage->pens[i].rows = stage->rows + layout->slots[i].first_row;
    return stage->rows && stage->gathered;
}

void stage_close(Stage *stage)
{
    if (!stage->layout)
        return;
    for (int i = 0; i < stage->layout->slot_count; i++)
        close_pen(&stage->pens[i]);
    munmap((void *)stage->layout, layout_bytes(stage->layout));
    close(stage->descriptor);
    free((void *)stage->rows);
    free(stage->gathered);
    *stage = (Stage){0};
}

const void *stage_input(const Stage *stage, int slot)
{
    return (const char *)stage->layout + layout_offset(stage->layout, SECTION_INPUT, slot);
}

char *stage_row(const Stage *stage, int slot, size_t row)
{
    return layout_row_is_null(stage->layout, slot, row) ? NULL : stage->pens[slot].rows[row];
}

static size_t placed_bytes(const Layout *layout, int slot, size_t row)
{
    return layout->slots[slot].many ? layout_row_bytes(layout, slot, row) : layout->slots[slot].span;
}

/* Rows take a different amount of room in each placement. */
static bool place_slot(Stage *stage, int slot)
{
    const Slot *described = &stage->layout->slots[slot];
    Pen *pen = &stage->pens[slot];
    if (described->many)
        close_pen(pen);
    if (!pen->begin && !open_pen(stage, slot))
        return false;
    Berth berth = {0};
    for (size_t row = 0; row < described->row_count; row++) {
        berth = place_row(stage->layout, slot, row, stage->placement, berth.next);
        size_t after = berth.start + placed_bytes(stage->layout, slot, row);
        pen->rows[row] = pen->begin + berth.start;
        memset(pen->begin + berth.begin, CANARY, berth.start - berth.begin);
        memset(pen->begin + after, CANARY, berth.end - after);
        if (berth.next > berth.end && mprotect(pen->begin + berth.end, berth.next - berth.end, PROT_NONE) != 0)
            return false;
    }
    memset(pen->begin + berth.end, CANARY, (size_t)(pen->end - pen->begin) - berth.end);
    return true;
}

bool stage_place(Stage *stage, Placement placement)
{
    stage->placement = placement;
    for (int i = 0; i < stage->layout->slot_count; i++) {
        if (has_pen(&stage->layout->slots[i]) && !place_slot(stage, i))
            return false;
        const Slot *slot = &stage->layout->slots[i];
        stage->pens[i].dirty = !slot_is_plain(slot);
        if (slot_is_plain(slot))
            memcpy(stage->pens[i].rows[0], stage_input(stage, i), slot->bytes);
    }
    return true;
}

void stage_bind(Stage *stage, void *const *addresses)
{
    const Layout *layout = stage->layout;
    for (int i = 0; i < layout->slot_count; i++)
        if (layout->slots[i].kind == SLOT_VARIABLE || layout->slots[i].kind == SLOT_ADDRESS)
            stage->pens[i].rows[0] = addresses[i];
    for (int i = 0; i < layout->slot_count; i++) {
        const Slot *slot = &layout->slots[i];
        if (slot->host >= 0)
            stage->pens[i].rows[0] = stage->pens[slot->host].rows[0] + slot->shift;
        stage->pens[i].dirty |= slot->kind == SLOT_VARIABLE || slot->link_count > 0;
        stage->pointers[i] = slot->many ? NULL : stage_row(stage, i, 0);
    }
}

void stage_discard_globals(const Stage *stage, void *const *addresses)
{
    size_t page = (size_t)getpagesize();
    for (int i = 0; i < stage->layout->slot_count; i++) {
        const Slot *slot = &stage->layout->slots[i];
        if (slot->kind != SLOT_VARIABLE)
            continue;
        char *start = addresses[i];
        size_t shared = -(uintptr_t)start % page; /* its first and last pages hold other things too */
        if (slot->bytes >= shared + page)
            madvise(start + shared, (slot->bytes - shared) / page * page, MADV_DONTNEED);
    }
}

static void restore_slot(Stage *stage, int slot)
{
    const Layout *layout = stage->layout;
    if (stage->pens[slot].dirty || slot == layout->result) {
        const char *input = stage_input(stage, slot);
        for (size_t row = 0; row < layout->slots[slot].row_count; row++) {
            size_t bytes = layout_row_bytes(layout, slot, row);
            if (bytes > 0)
                memcpy(stage_row(stage, slot, row), input, bytes);
            input += bytes;
        }
        links_connect(stage, slot);
    }
    stage->pens[slot].dirty = layout->slots[slot].written;
}

void stage_restore_all_but_plain(Stage *stage)
{
    for (int i = 0; i < stage->layout->slot_count; i++)
        if (!slot_is_plain(&stage->layout->slots[i]))
            restore_slot(stage, i);
}

bool stage_restore(Stage *stage)
{
    bool copied = false;
    for (int i = 0; i < stage->layout->slot_count; i++) {
        restore_slot(stage, i);
        copied |= stage->layout->slots[i].written;
    }
    return copied;
}

/* The slot as a sample would hold it, until the next call of this; or NULL if that is its input. */
static const char *changed_contents(const Stage *stage, int slot)
{
    const Layout *layout = stage->layout;
    const Slot *described = &layout->slots[slot];
    if (described->bytes == 0)
        return NULL;
    const char *contents = stage_row(stage, slot, 0);
    if (described->many || described->link_count > 0) {
        char *end = stage->gathered;
        for (size_t row = 0; row < described->row_count; row++)
            if (!layout_row_is_null(layout, slot, row))
                end = mempcpy(end, stage_row(stage, slot, row), layout_row_bytes(layout, slot, row));
        links_encode(stage, slot, stage->gathered);
        contents = stage->gathered;
    }
    return memcmp(contents, stage_input(stage, slot), described->bytes) != 0 ? contents : NULL;
}

static bool write_at(int descriptor, const char *bytes, size_t count, size_t offset)
{
    for (size_t done = 0; done < count;) {
        ssize_t written = TEMP_FAILURE_RETRY(pwrite(descriptor, bytes + done, count - done, (off_t)(offset + done)));
        if (written <= 0)
            return false;
        done += (size_t)written;
    }
    return true;
}

bool stage_record(Stage *stage, Section section, bool only_globals)
{
    const Layout *layout = stage->layout;
    bool changed[MAX_SLOTS] = {false};
    for (int i = 0; i < layout->slot_count; i++) {
        if (only_globals && layout->slots[i].kind != SLOT_VARIABLE)
            continue;
        const char *contents = changed_contents(stage, i);
        changed[i] = stage->pens[i].dirty = contents != NULL;
        if (contents &&
            !write_at(stage->descriptor, contents, layout->slots[i].bytes, layout_offset(layout, section, i)))
            return false;
    }
    return write_at(stage->descriptor, (const char *)changed, sizeof changed,
                    offsetof(Layout, changed) + section * sizeof changed);
}

static bool is_canary(const char *begin, const char *end)
{
    return begin == end ||
           ((unsigned char)*begin == CANARY && memcmp(begin, begin + 1, (size_t)(end - begin) - 1) == 0);
}

static bool is_overrun(const Stage *stage, int slot)
{
    const Pen *pen = &stage->pens[slot];
    Berth berth = {0};
    for (size_t row = 0; row < stage->layout->slots[slot].row_count; row++) {
        berth = place_row(stage->layout, slot, row, stage->placement, berth.next);
        if (!is_canary(pen->begin + berth.begin, pen->rows[row]) ||
            !is_canary(pen->rows[row] + placed_bytes(stage->layout, slot, row), pen->begin + berth.end))
            return true;
    }
    return !is_canary(pen->begin + berth.end, pen->end);
}

int stage_overrun(const Stage *stage)
{
    for (int i = 0; i < stage->layout->slot_count; i++)
        if (has_pen(&stage->layout->slots[i]) && is_overrun(stage, i))
            return i;
    return -1;
}

int stage_trespass(const Stage *stage)
{
    for (int i = 0; i < stage->layout->slot_count; i++)
        if (slot_is_memory(&stage->layout->slots[i]) && !stage->layout->slots[i].written && changed_contents(stage, i))
            return i;
    return -1;
}
