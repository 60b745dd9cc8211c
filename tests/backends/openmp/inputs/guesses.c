#include "check.h"

long f(int n, int bins, const int *key, int *count, int *largest)
{
    long total = 0;
    for (int b = 0; b < bins; b++)
        count[b] = 0;
    for (int i = 0; i < n; i++) {
        count[key[i]]++;
        largest[key[i]] = i > largest[key[i]] ? i : largest[key[i]];
        total += key[i];
    }
    count[0] += count[1];
    return total;
}

/* The rest needs the variant, which guesses 256 bins, and so is hidden from import. */
#ifdef WHET_CONTEXT_1

enum { KEYS = 40000, BINS = 100, ROOM = KEYS + 2000 };

static int allocations;

static void *counted(void *user, unsigned long bytes)
{
    static char block[1 << 22];
    (void)user;
    allocations++;
    return bytes <= sizeof block ? block : NULL;
}

/* The arrays start at these places in one block, and one key is `stray`. Returns how many functions got past their
 * guards, with 10 for the user's own code. */
static int run(int n, int key, int count, int largest, int stray)
{
    static int memory[ROOM], copy[ROOM];
    int bins = BINS;
    for (int i = 0; i < ROOM; i++)
        memory[i] = i * 7 % 50;
    memory[key + n / 2] = stray;
    memcpy(copy, memory, sizeof copy);

    long total = 0, result = -1;
    memset(copy + count, 0, sizeof(int) * BINS);
    for (int i = 0; i < n; i++) {
        copy[count + copy[key + i]]++;
        int *most = &copy[largest + copy[key + i]];
        *most = i > *most ? i : *most;
        total += copy[key + i];
    }
    copy[count] += copy[count + 1];

    whet_context_1 context = {.allocate = counted};
    allocations = 0;
    CHECK(whet_f_prepare(&context) == 0);
    whet_f_run(&context, (void *[]){&n, &bins, memory + key, memory + count, memory + largest}, &result);
    whet_f_release(&context);
    CHECK(result == total && !memcmp(memory, copy, sizeof copy));
    return allocations + 10 * (int)context.fallbacks;
}

int main(void)
{
    CHECK(run(KEYS, 2000, 10, 1000, 255) == 1);
    CHECK(run(KEYS, 2000, 10, 1000, 256) == 2);
    CHECK(run(KEYS, 2000, 10, 1000, -1) == 2);
    CHECK(run(20, 2000, 10, 1000, 256) == 1);

    /* Neighbours leave less room than the window has. */
    CHECK(run(KEYS, 2000, 10, 130, 119) == 1);
    CHECK(run(KEYS, 2000, 10, 130, 120) == 11);

    /* Bins among the keys. */
    CHECK(run(KEYS, 1000, 900, 10, 101) == 11);
    CHECK(run(KEYS, 1000, 5000, 10, 0) == 10);
    CHECK(run(KEYS, 1000, 950, 10, 0) == 10);
}
#endif
