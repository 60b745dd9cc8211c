/* A file's name is a digest of its key. It also holds the key itself, so that two with one digest never get each
 * other's code. The budget is no part of the key: what was tuned for longer also serves a caller with less time. */
#include "autotune/jit/state.h"
#include "autotune/record/digest.h"
#include "autotune/record/version.h"
#include "autotune/runtime/cache.h"
#include "autotune/runtime/processor.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>

enum { STORED_KEY, STORED_BUDGET, STORED_REPLY, STORED_PARTS };

/* A home folder may be shared by many machines. */
static Image key_for(const whet_jit *jit, Arena *arena, Parts subject)
{
    Processor processor = this_processor();
    cpu_set_t allowed;
    int processors = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 0;
    const char *threads = getenv("OMP_NUM_THREADS"), *compiler = getenv("CC");
    PUSH(arena, subject,
         text_part(arena_format(arena, WHET_VERSION "\n%s %lx\n%d %s\n%s", processor.name, processor.features,
                                processors, threads ? threads : "", compiler ? compiler : "")));
    FOR_EACH (word, jit->tuning)
        PUSH(arena, subject, text_part(*word));
    return parts_joined(arena, subject);
}

static const char *file_name(Arena *arena, Image key)
{
    return arena_format(arena, "%s.jit", digest_of(arena, key.bytes, key.length));
}

bool store_fetch(const whet_jit *jit, Arena *arena, Parts subject, double budget, Parts *reply)
{
    Image key = key_for(jit, arena, subject), file;
    if (!cache_fetch(arena, jit->loading.cache, file_name(arena, key), &file))
        return false;
    Parts stored = parts_split(arena, file);
    double had = 0;
    if (stored.count != STORED_PARTS || stored.items[STORED_KEY].length != key.length ||
        memcmp(stored.items[STORED_KEY].bytes, key.bytes, key.length) != 0 ||
        stored.items[STORED_BUDGET].length != sizeof had)
        return false;
    memcpy(&had, stored.items[STORED_BUDGET].bytes, sizeof had);
    *reply = parts_split(arena, stored.items[STORED_REPLY]);
    return had >= budget && reply->count == REPLY_PARTS;
}

void store_keep(const whet_jit *jit, Arena *arena, Parts subject, double budget, Parts reply)
{
    Image stored[STORED_PARTS] = {[STORED_KEY] = key_for(jit, arena, subject),
                                  [STORED_BUDGET] = {(char *)&budget, sizeof budget},
                                  [STORED_REPLY] = parts_joined(arena, reply)};
    cache_store(arena, jit->loading.cache, file_name(arena, stored[STORED_KEY]),
                parts_joined(arena, (Parts){stored, STORED_PARTS}));
}
