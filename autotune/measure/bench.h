/* Builds, checks and times variants of one function on one set of arguments. docs/checking.md has the rules.
 *
 * Whatever a variant does, these calls return. Strings in their results live in the arena given to bench_open. */
#ifndef WHET_AUTOTUNE_MEASURE_BENCH_H
#define WHET_AUTOTUNE_MEASURE_BENCH_H

#include "autotune/measure/arguments.h"
#include "autotune/measure/meter.h"
#include "autotune/measure/size_plan.h"
#include "autotune/measure/toolchain.h"
#include "backends/device.h"

typedef struct Bench Bench;

/* The texts that generate_reference() gives for REFERENCE_ORIGINAL, REFERENCE_IMPORTED and REFERENCE_PRECISE.
 *
 * The precise one must keep a sum wide even where it is gathered in an array, as in `y[i] += a[i][j]`. If it rounded at
 * each store it would repeat the original's errors, which would then seem to be 0, and right variants would fail. */
typedef struct {
    const char *original, *imported, *precise;
} References;

typedef struct {
    const Arguments *arguments;
    const Toolchain *toolchain;
    References references; /* unless the arguments have a standard */
    bool exact;            /* --math exact */
    double tolerance;      /* --tolerance: an error that is allowed in any case, as a share of an array's scale; or 0 */
    bool device_data;      /* --data device */
    bool refuses_io;       /* a function that may do I/O is bad input, and is not run */
    unsigned long seed;
    double budget; /* seconds for the whole run, which says how long the original may take; 0 if there is no limit */
    Interrupt interrupt;
    bool cold;    /* --caches cold */
    Meter *meter; /* with one, timings also give energy; or NULL */
} BenchRequest;

typedef enum {
    BENCH_BAD_INPUT, /* the original does not link, or crashes or hangs on these arguments: exit status 2 */
    BENCH_BROKEN,    /* whet imported the function wrongly, or the machine failed it: exit status 1 */
    BENCH_INTERRUPTED,
} BenchFault;

typedef struct {
    BenchFault fault;
    const char *message;
} BenchError;

/* Runs the references and times the original. Returns NULL after filling in `*error`. */
Bench *bench_open(Arena *arena, const BenchRequest *request, BenchError *error);

/* Ends the worker and removes the bench's files. NULL is allowed. */
void bench_close(Bench *bench);

typedef struct {
    double seconds;   /* of one call in the user's own build */
    bool lower_bound; /* it was stopped after `seconds`; bench_race leaves it out */
    double watts;     /* while it ran, with a meter */
    StringList notes; /* what the user should know about how this bench checks */
} Baseline;

Baseline bench_baseline(const Bench *bench);

typedef enum {
    TRIAL_OK,
    TRIAL_BUILD_FAILED, /* by the C compiler or the device's */
    TRIAL_CRASHED,
    TRIAL_HUNG,
    TRIAL_WRONG,       /* by more than rounding can explain: a bug in whet */
    TRIAL_INACCURATE,  /* by rounding, but more than is allowed */
    TRIAL_FELL_BACK,   /* it ran the original's code at the tuned sizes, or reported an error */
    TRIAL_CUT_SHORT,   /* it could not win; `seconds` is a rough time or a lower bound, and it may not be checked */
    TRIAL_INTERRUPTED, /* by the flag or the deadline: this says nothing about the variant, so do not record it */
} TrialStatus;

/* "ok", "build_failed", "cut_short". */
const char *trial_status_name(TrialStatus status);

typedef struct {
    const char *text;     /* from generate_variant() */
    const Device *device; /* that it was generated for */
} Candidate;

typedef struct {
    TrialStatus status;
    const char *message; /* what went wrong; "" if nothing did */
    double seconds;      /* the median call, with TRIAL_OK or TRIAL_CUT_SHORT */

    /* Against the higher-precision run, as a share of the output's largest value, in the output where the variant
     * comes nearest its bound. Both are 0 under --math exact and for integers. */
    double error, original_error;
    bool is_noise; /* TRIAL_INACCURATE in a number of which the original itself has few right digits or none */
    double joules; /* of that call, with a meter */
    bool declined; /* a region ran as the original's code */
} Trial;

/* `to_beat` is the best time so far among this variant's rivals, or 0 if it has none. The trial is given up at
 * `deadline`, on clock_seconds(); 0 means never. */
Trial bench_measure(Bench *bench, Candidate candidate, double to_beat, double deadline);

/* For a forked child of the bench's owner. It builds the candidate where the owner will find it, and has the driver
 * build its kernels, which it may then have in its cache. */
void bench_build_ahead(const Bench *bench, Candidate candidate);

typedef struct {
    TrialStatus status; /* TRIAL_OK, TRIAL_INTERRUPTED by the flag, or how it failed */
    const char *message;
    int checks;           /* that it passed */
    StringList skipped;   /* each check that could not be made, and why */
    const long *integers; /* the arguments on which it failed, one a parameter; or NULL */
    int declined;         /* the checks that it passed with a region running as the original's code */
} Verdict;

/* The winner's check: fresh inputs, sizes 0, 1 and around each of `edges`, and guard pages on either side. `edges` are
 * the values of its choices, in any order. Checks that do not fit in about `seconds` are skipped. */
Verdict bench_verify(Bench *bench, Candidate candidate, const int *edges, int edge_count, double seconds);

/* The same at these sizes alone. The inputs at each depend only on the seed, and on its place in the plan. */
Verdict bench_verify_at(Bench *bench, Candidate candidate, SizePlan plan, double seconds);

/* Times the finalists and the original again, in turns, for about `seconds` but at least one round. `trials` gets a
 * result for each finalist. Returns the original's time, which is the baseline's if it is too slow to take part.
 * A lower bound is first raised until it is clear of the finalists, or the original finishes.
 * Candidates that were measured on this bench are not built again. */
double bench_race(Bench *bench, const Candidate *finalists, int count, double seconds, Trial *trials);

/* The parts of an interleaved timing; autotune/tune/interleave.h puts them together. From here on, a candidate without
 * a text is the original in the user's own build.
 *
 * A candidate is admitted, which builds and checks it; takes its turns, each a brief timing; and is dismissed, which
 * frees what it holds on a device. An original that is only known by a lower bound gets TRIAL_CUT_SHORT. */
Trial bench_admit(Bench *bench, Candidate candidate);
Trial bench_turn(Bench *bench, Candidate candidate);
void bench_dismiss(Bench *bench, Candidate candidate);

/* Gives each candidate's mean error, as a share of its worst output's scale, over up to 16 fresh inputs that take about
 * `seconds`. One that fails to run gets infinity. Returns how many inputs that was: none without a precise run. */
int bench_pool_errors(Bench *bench, const Candidate *candidates, int count, double seconds, double *errors);

/* The process that variants run in; 0 while there is none. */
pid_t bench_worker(const Bench *bench);

#endif
