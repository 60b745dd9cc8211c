/* Timings carry over to production only if the arrays lie as they do there: in private memory, at malloc's alignment,
 * and on huge pages where NumPy would ask for them. So calls do not work on the shared sample itself. */
#include "autotune/measure/stage.h"

#include <errno.h>
#include <stddef.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { CANARY = 0xA5, MALLOC_OFFSET = 16, HUGE_PAGE_THRESHOLD = 1 << 22 };

static bool open_pen(Pen *pen, size_t bytes)
{
    size_t page = (size_t)getpagesize();
    size_t inside = (bytes + MALLOC_OFFSET + page - 1) / page * page;
    char *memory = mmap(NULL, inside + 2 * (size_t)GUARD_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        return false;
    *pen = (Pen){.begin = memory + GUARD_BYTES, .end = memory + GUARD_BYTES + inside};
    if (bytes >= HUGE_PAGE_THRESHOLD)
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
    *stage = (Stage){.descriptor = descriptor, .layout = file};
    for (int i = 0; i < stage->layout->slot_count; i++)
        if (!stage->layout->slots[i].global && !open_pen(&stage->pens[i], stage->layout->slots[i].bytes))
            return false;
    return true;
}

void stage_close(Stage *stage)
{
    if (!stage->layout)
        return;
    for (const Pen *pen = stage->pens; pen < stage->pens + MAX_SLOTS; pen++)
        if (pen->begin)
            munmap(pen->begin - GUARD_BYTES, (size_t)(pen->end - pen->begin) + 2 * (size_t)GUARD_BYTES);
    munmap((void *)stage->layout, layout_bytes(stage->layout));
    close(stage->descriptor);
    *stage = (Stage){0};
}

const void *stage_input(const Stage *stage, int slot)
{
    return (const char *)stage->layout + layout_offset(stage->layout, SECTION_INPUT, slot);
}

void stage_place(Stage *stage, Placement placement)
{
    for (int i = 0; i < stage->layout->slot_count; i++) {
        if (stage->layout->slots[i].global)
            continue;
        size_t bytes = stage->layout->slots[i].bytes;
        Pen *pen = &stage->pens[i];
        char *start = pen->begin;
        if (placement == PLACE_AT_END)
            start = pen->end - bytes;
        else if (placement == PLACE_AS_MALLOC)
            start += MALLOC_OFFSET;
        memset(pen->begin, CANARY, (size_t)(start - pen->begin));
        memcpy(start, stage_input(stage, i), bytes);
        memset(start + bytes, CANARY, (size_t)(pen->end - start) - bytes);
        stage->pointers[i] = start;
        pen->dirty = false;
    }
}

void stage_bind_globals(Stage *stage, void *const *addresses)
{
    for (int i = 0; i < stage->layout->slot_count; i++)
        if (stage->layout->slots[i].global) {
            stage->pointers[i] = *addresses++;
            stage->pens[i].dirty = true;
        }
}

void stage_discard_globals(const Stage *stage, void *const *addresses)
{
    size_t page = (size_t)getpagesize();
    for (int i = 0; i < stage->layout->slot_count; i++) {
        const Slot *slot = &stage->layout->slots[i];
        if (!slot->global)
            continue;
        char *start = *addresses++;
        size_t shared = -(uintptr_t)start % page; /* its first and last pages hold other things too */
        if (slot->bytes >= shared + page)
            madvise(start + shared, (slot->bytes - shared) / page * page, MADV_DONTNEED);
    }
}

static void restore_slot(Stage *stage, int index)
{
    const Slot *slot = &stage->layout->slots[index];
    bool result = index == stage->layout->slot_count - 1;
    if (stage->pens[index].dirty || result)
        memcpy(stage->pointers[index], stage_input(stage, index), slot->bytes);
    stage->pens[index].dirty = slot->written;
}

void stage_restore_globals(Stage *stage)
{
    for (int i = 0; i < stage->layout->slot_count; i++)
        if (stage->layout->slots[i].global)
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

static bool differs(const Stage *stage, int slot)
{
    return memcmp(stage->pointers[slot], stage_input(stage, slot), stage->layout->slots[slot].bytes) != 0;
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

bool stage_record(Stage *stage, Section section)
{
    const Layout *layout = stage->layout;
    bool changed[MAX_SLOTS] = {false};
    for (int i = 0; i < layout->slot_count; i++) {
        changed[i] = stage->pens[i].dirty = differs(stage, i);
        if (changed[i] &&
            !write_at(stage->descriptor, stage->pointers[i], layout->slots[i].bytes, layout_offset(layout, section, i)))
            return false;
    }
    return write_at(stage->descriptor, (const char *)changed, sizeof changed,
                    offsetof(Layout, changed) + section * sizeof changed);
}

static bool is_canary(const char *begin, const char *end)
{
    while (begin < end && (unsigned char)*begin == CANARY)
        begin++;
    return begin == end;
}

int stage_overrun(const Stage *stage)
{
    for (int i = 0; i < stage->layout->slot_count; i++) {
        if (stage->layout->slots[i].global)
            continue;
        const char *start = stage->pointers[i];
        if (!is_canary(stage->pens[i].begin, start) ||
            !is_canary(start + stage->layout->slots[i].bytes, stage->pens[i].end))
            return i;
    }
    return -1;
}

int stage_trespass(const Stage *stage)
{
    for (int i = 0; i < stage->layout->slot_count; i++)
        if (stage->layout->slots[i].array && !stage->layout->slots[i].written && differs(stage, i))
            return i;
    return -1;
}
