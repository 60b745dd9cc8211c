#include "check.h"

#include <sys/mman.h>
#include <unistd.h>

/* Zeros, and then a page that faults. */
static int *before_a_gap(int count)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    char *pages = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(pages != MAP_FAILED && mprotect(pages + page, page, PROT_NONE) == 0);
    return (int *)(pages + page) - count;
}
