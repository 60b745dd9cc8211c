/* Lets a walk make the function's stores, where subscripts depend on them. They go to copies of the pages, so the
 * program never sees them, and arrays that overlap behave as they will in the call. */
enum { WHET_COPIES = 1 << 19 };

struct whet_copies {
    unsigned char bytes[WHET_COPIES][WHET_PAGE];
    unsigned long pages[WHET_COPIES], count;
};

/* Of the page's copy, or else a free one. */
static unsigned long whet_slot(const struct whet_copies *copies, unsigned long page)
{
    unsigned long slot = page * 0x9e3779b97f4a7c15ul >> 32;
    while (copies->pages[slot %= WHET_COPIES] && copies->pages[slot] != page)
        slot++;
    return slot;
}

static const void *whet_recall(whet_memory *memory, unsigned long address, unsigned long bytes)
{
    unsigned long slot = memory->copies ? whet_slot(memory->copies, address / WHET_PAGE) : 0;
    if (memory->copies && memory->copies->pages[slot] && address % WHET_PAGE + bytes <= WHET_PAGE)
        return memory->copies->bytes[slot] + address % WHET_PAGE;
    return whet_peek(memory, address, bytes);
}

/* Where to put what the function would store at `address`. */
WHET_UNCHECKED static void *whet_rehearse(whet_memory *memory, unsigned long address, unsigned long bytes)
{
    unsigned long page = address / WHET_PAGE, slot;
    struct whet_copies *copies = memory->copies;
    if (!copies && !memory->error)
        copies = memory->copies = whet_map(sizeof *copies);
    if (!copies || copies->count > WHET_COPIES / 4 * 3)
        memory->error = WHET_ENOMEM;
    if (memory->error || address % WHET_PAGE + bytes > WHET_PAGE)
        return memory->discarded;
    slot = whet_slot(copies, page);
    if (!copies->pages[slot]) {
        if (!whet_readable(memory, address, 1))
            return memory->discarded;
        for (unsigned long at = 0; at < WHET_PAGE; at++)
            copies->bytes[slot][at] = ((const volatile unsigned char *)(page * WHET_PAGE))[at];
        copies->pages[slot] = page;
        copies->count++;
    }
    return copies->bytes[slot] + address % WHET_PAGE;
}

static void whet_forget_stores(whet_memory *memory)
{
    if (memory->copies)
        whet_system(SYS_munmap, memory->copies, sizeof *memory->copies);
    memory->copies = 0;
}
