/* A bench for an entry: its function on the arguments of its tuning, with this machine's compiler and device. */
#ifndef WHET_AUTOTUNE_REPORT_RERUN_H
#define WHET_AUTOTUNE_REPORT_RERUN_H

#include "autotune/report/machine.h"
#include "autotune/report/ratio.h"

typedef struct {
    Arena *arena;
    const Entry *entry;
    Invocation invocation; /* as amended; for an entry that has none, as far as its parameters tell */
    bool allows_io;
    SpecializerList loaded; /* of those that shaped the winner, the ones that are here */
    const Arguments *arguments;
    Device device; /* with the threads that the entry was tuned for */
    Bench *bench;
    Interrupt interrupt;
    int threads;              /* that it runs on; 0 if that is OpenMP's choice */
    const char *user_threads; /* OMP_NUM_THREADS as it was; or NULL */
    StringList notes;         /* how this run differs from the tuning, and what disturbed it */
    bool differs; /* in its processor, threads, sizes or load, so its speed-up is not to be compared with the entry's */
} Rerun;

/* `program` must be the function as it was tuned. Returns NULL after filling in `*error`. Until the rerun is closed,
 * the environment names its threads, so only one may be open. */
Rerun *rerun_open(Arena *arena, Machine *machine, const Entry *entry, const Program *program, BenchError *error);
void rerun_close(Rerun *rerun);

/* The entry's winner. Its text is NULL if that is the user's own build. */
Candidate rerun_winner(const Rerun *rerun);

/* Checks the candidates and times them in turns, for about `seconds`. The original takes part, and its series comes
 * after theirs. */
const Interleaving *rerun_race(Rerun *rerun, const Candidate *candidates, int count, double seconds);

#endif
