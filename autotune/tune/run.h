/* The state of one run, and the parts of the tuner that work on it. Private to this folder. */
#ifndef WHET_AUTOTUNE_TUNE_RUN_H
#define WHET_AUTOTUNE_TUNE_RUN_H

#include "autotune/record/journal.h"
#include "autotune/search/search.h"
#include "autotune/tune/child.h"
#include "autotune/tune/tune.h"

/* Of the budget, for the races. */
#define RACING_SHARE 0.08

/* One distinct text. It is what a Score's `variant` points to. */
typedef struct {
    AnswerList answers; /* the first that gave it */
    Variant variant;
    const char *digest;
    Score score;
    const char *failure; /* why it was turned down; or NULL */
} Contender;

/* The search on one device. */
typedef struct {
    const Device *device;
    const char *label;
    Search *search;
    LIST(Contender *) contenders;
    Variant defaults; /* its loops say why, should no variant do */
    int trials;
    int barren; /* proposals in a row that gave no new text */
    bool exhausted;
    const char *rejection; /* why the first variant that was turned down was */
    bool faulty;           /* some variant failed through a fault in whet */
    StringList foreseen;   /* the answers that have been built, or are being built, as text */
} Contest;

typedef struct {
    Arena *arena;
    const TuneRequest *request;
    Bench *bench;
    Journal *journal;
    LIST(Contest) contests;
    double started; /* moves back by the cost of each trial that the journal gives */
    int trials;
    StringList reported; /* the kinds of fault that the user has been told of */
    bool interrupted;
    LIST(pid_t) builders;
    AnswerList preferences; /* what each device's own search found, for the parts that a mixed variant gives it */
} Run;

/* run.c */

double run_spent(const Run *run);

/* `contest` and `message` may be NULL. */
void run_report(const Run *run, TuneEventKind kind, const Contest *contest, const char *message);

/* The fastest time on any device; 0 if there is none. */
double run_best_seconds(const Run *run);

/* Notes why a variant was turned down and, if whet is at fault, tells the user. */
void run_reject(Run *run, Contest *contest, AnswerList answers, const char *what, const char *message, bool bug);
void run_reject_trial(Run *run, Contest *contest, Contender *contender, TrialStatus status, const char *message);

/* Takes note of the first interrupt and lowers the flag. Returns false if there is none, or if this is a later one. */
bool run_take_interrupt(Run *run);

/* generator.c */

VariantRequest variant_request(const Run *run, const Device *device);

/* Each generates in a child, and gives `*cause` unless that is done. */
ChildEnding run_generate(const Run *run, const Device *device, AnswerList answers, bool snapshots, Variant *variant,
                         const char **cause);
ChildEnding run_generate_references(const Run *run, References *references, const char **cause);

/* ahead.c */

/* Starts on what may follow the `current` answers, if a GPU is timed on resident arrays. */
void build_ahead(Run *run, Contest *contest, AnswerList current);
void stop_building_ahead(Run *run);

/* pins.c */

/* Adds a contest for each device that can honour the pins. Returns false, on bad input, if some pin fits none. */
bool open_contests(Run *run, const char **error);

/* Whether the variant asked a pinned choice without offering the pinned value. */
bool breaks_pins(AnswerList pins, ChoiceList choices);

/* trials.c */

/* Searches until the run has spent `until` seconds, which may be infinite, or the contest has had `trials` more. */
void contest_search(Run *run, Contest *contest, double until, int trials);

/* shares.c */

/* Divides the search among the contests. */
void search_devices(Run *run);

/* Whether the contest is worth a long race. */
bool is_in_the_running(const Run *run, const Contest *contest);

/* Whether it is a mix of devices that has not beaten each of them alone, and so deserves no entry. */
bool is_idle_mix(const Run *run, const Contest *contest);

/* finals.c */

/* What a finalist's time in a race counts as, when the places are given out. */
double placing_seconds(double seconds, bool defaults, double original_seconds);

/* Picks and checks the contest's winner. Returns false if there is no result: after an interrupt, or with `*error`. */
bool contest_decide(Run *run, Contest *contest, double race_seconds, DeviceResult *result, const char **error);

/* reckoning.c */

/* Counts the original's work, and measures how fast the processor could do it. Nothing else should be running. */
Limit find_limit(const Run *run, const Device *device);

/* verdicts.c */

/* The accounts of the result's loops, with what the search learnt of those that stay in order, and with hints. */
AccountList judge_loops(const Run *run, const Contest *contest, const DeviceResult *result);

#endif
