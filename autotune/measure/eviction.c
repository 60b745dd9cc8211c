/* Lines are flushed by address. Reading a large buffer instead would cost as much as the largest cache for every call,
 * and would leave the other cores' caches as they were. */
#include "autotune/measure/eviction.h"

enum { LINE_BYTES = 64 };

#if defined __x86_64__
#include <cpuid.h>

/* The older instruction waits for each line in turn, which takes many times as long. */
static bool flushes_overlap(void)
{
    unsigned a = 0, b = 0, c = 0, d = 0;
    return __get_cpuid_count(7, 0, &a, &b, &c, &d) && (b & bit_CLFLUSHOPT);
}

static void flush_line(uintptr_t line, bool overlap)
{
    if (overlap)
        __asm__ volatile("clflushopt (%0)" : : "r"(line) : "memory");
    else
        __asm__ volatile("clflush (%0)" : : "r"(line) : "memory");
}

#define CAN_FLUSH true
#define AWAIT_FLUSHES "mfence"
#elif defined __aarch64__
#define flushes_overlap() true
#define flush_line(line, overlap) __asm__ volatile("dc civac, %0" : : "r"(line), "r"(overlap) : "memory")
#define CAN_FLUSH true
#define AWAIT_FLUSHES "dsb sy"
#else
#define flushes_overlap() false
#define flush_line(line, overlap) ((void)(line), (void)(overlap))
#define CAN_FLUSH false
#define AWAIT_FLUSHES ""
#endif

bool eviction_is_possible(void)
{
    return CAN_FLUSH;
}

void evict_stage(const Stage *stage)
{
    const Layout *layout = stage->layout;
    bool overlap = flushes_overlap();
    for (int slot = 0; slot < layout->slot_count; slot++)
        for (size_t row = 0; slot_is_memory(&layout->slots[slot]) && row < layout->slots[slot].row_count; row++) {
            uintptr_t start = (uintptr_t)stage_row(stage, slot, row), end = start + layout_row_bytes(layout, slot, row);
            for (uintptr_t line = start - start % LINE_BYTES; start && start < end && line < end; line += LINE_BYTES)
                flush_line(line, overlap);
        }
    __asm__ volatile(AWAIT_FLUSHES : : : "memory");
}
