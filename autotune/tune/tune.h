/* One run of the tuner: search each device, race the finalists, and check the winners. It prints nothing, and writes
 * nothing but the journal. */
#ifndef WHET_AUTOTUNE_TUNE_TUNE_H
#define WHET_AUTOTUNE_TUNE_TUNE_H

#include "autotune/measure/bench.h"
#include "autotune/record/entry.h"
#include "autotune/record/journal.h"
#include "autotune/specialize/generate.h"
#include "autotune/tune/supervision.h"

typedef enum {
    EVENT_STAGE,   /* the run has moved on to what `message` says */
    EVENT_TRIAL,   /* a trial has ended */
    EVENT_BEST,    /* and it is the best so far */
    EVENT_NOTE,    /* `message` is worth keeping on the screen */
    EVENT_WARNING, /* `message` reports a fault that the run survives */
} TuneEventKind;

typedef struct {
    TuneEventKind kind;
    const char *message;
    const char *device; /* its label; NULL before the search */
    int trials;
    double spent;                          /* seconds of the budget, an interrupted run's included */
    double original_seconds, best_seconds; /* 0 until they are known */
    bool lower_bound;                      /* the original was stopped after `original_seconds` */
    double best_joules;                    /* under --objective energy, in the place of `best_seconds` */
} TuneEvent;

/* Choices that did well under other conditions, and so are worth trying early. */
typedef struct {
    const char *device; /* its kind or its label */
    AnswerList answers;
} Lead;

typedef LIST(Lead) LeadList;

typedef struct TuneResult TuneResult;

typedef struct {
    const Arguments *arguments;
    const Toolchain *toolchain;
    DeviceList devices;
    bool forced; /* --device opencl: the original is no candidate */
    bool exact, deterministic, device_data;
    bool refuses_io; /* unless --allow-io */
    double tolerance;
    StringList without, only;
    SpecializerList loaded;
    PluginOriginList origins; /* of those, for the record */
    Supervision *supervision; /* without one, their faults count as whet's */
    AnswerList pins;
    struct Script *script; /* or NULL */
    Goal goal;
    Meter *meter; /* with OBJECTIVE_ENERGY */

    const char *strategy; /* a name that strategy_find() knows; NULL for the default */
    EntryList known;      /* entries to race or to start from; those of other functions are passed over */
    LeadList leads;       /* more to start from */
    bool fresh;           /* the journal is only written */
    unsigned long seed;
    double started;    /* when the budget began, on clock_seconds() */
    double budget;     /* in seconds; 0 for no limit */
    int evaluations;   /* distinct variants to time; 0 for no limit */
    int builders;      /* processes that may build variants while a GPU is timed */
    struct Crew *crew; /* the ranks that build and time, with `devices` as their models; or NULL */
    const char *journal;
    bool has_sequel; /* it is a part of a longer run, so its end is not the end for the journal */

    /* Raised once, it ends the search; the run lowers it, and checks the best so far. Raised again, it ends that too.
     */
    volatile sig_atomic_t *interrupt;

    Variant (*generate)(Arena *arena, const VariantRequest *request); /* generate_variant */
    void (*report)(void *user, const TuneEvent *event);

    /* Stores the results, if there are any. Until it has succeeded, the journal keeps the run open to be resumed. */
    bool (*keep)(void *user, const TuneResult *result, const char **error);
    void *user;
    bool snapshots; /* for --dump */
} TuneRequest;

typedef struct {
    const Device *device;
    int trials;
    bool original_won;
    const char *reason;      /* why it did */
    Variant variant;         /* the winner; or else the nearest to it, whose `text` may be NULL */
    AccountList loops;       /* in the winner, whichever that is */
    Trial trial;             /* the winner's, whichever that is */
    double original_seconds; /* in this device's race */
    bool lower_bound;        /* the original was stopped, so its time is one */
    StringList skipped;      /* checks that could not be made on the winner */
    StepList snapshots;      /* of `variant`, if they were asked for */
    Limit limit;             /* on the CPU, unless the run was interrupted */

    double original_joules;                    /* under --objective energy, if the host's is counted */
    SpeedupInterval interval, energy_interval; /* of a variant over the original, unless that was too slow to ask */
    double busy;                   /* the processors that other programs took, if that disturbs timings; or 0 */
    const Entry *stored;           /* the known entry whose winner this is, since nothing clearly beat it; or NULL */
    bool stored_failed;            /* the known entry's winner was checked again, and failed */
    PluginOriginList specializers; /* the loaded ones that shaped the winner */
    const Entry *inherited;        /* the known entry that the winner was taken from, for want of those; or NULL */
} DeviceResult;

/* What became of one variant. */
typedef struct {
    const char *device; /* its label */
    AnswerList choices;
    TrialStatus status;
    double seconds;
} TuneTrial;

typedef enum {
    TUNE_DONE,
    TUNE_INTERRUPTED, /* there are results for the devices that got far enough */
    TUNE_BAD_INPUT,
    TUNE_FAILED,
} TuneStatus;

struct TuneResult {
    TuneStatus status;
    const char *error; /* with TUNE_BAD_INPUT and TUNE_FAILED */
    LIST(DeviceResult) devices;
    const char *original_text; /* the original behind the variants' interface */
    int trials;
    LIST(TuneTrial) tried; /* in their order */
    LeadList leads;        /* for a run at other sizes */
    double spent;          /* seconds of the budget, an interrupted run's included */
    Journal *journal;      /* with `has_sequel` and TUNE_DONE: for the caller to close */
};

/* The arena owns the result. */
TuneResult tune(Arena *arena, const TuneRequest *request);

/* "i.lanes=8 i.copies=4" */
const char *answers_text(Arena *arena, AnswerList answers);

/* The answer that each choice got. */
AnswerList answers_of(Arena *arena, ChoiceList choices);

#endif
