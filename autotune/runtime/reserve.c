#include "autotune/runtime/reserve.h"

#include <sys/mman.h>

bool reserve_ensure(Reserve *reserve, size_t bytes)
{
    if (bytes <= reserve->bytes)
        return true;
    reserve_release(reserve);
    void *start = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (start != MAP_FAILED)
        *reserve = (Reserve){start, bytes};
    return start != MAP_FAILED;
}

void reserve_release(Reserve *reserve)
{
    if (reserve->start)
        munmap(reserve->start, reserve->bytes);
    *reserve = (Reserve){0};
}
