/* The state of one run, and the parts of the tuner that work on it. Private to this folder. */
#ifndef WHET_AUTOTUNE_TUNE_RUN_H
#define WHET_AUTOTUNE_TUNE_RUN_H

#include "autotune/measure/load.h"
#include "autotune/search/search.h"
#include "autotune/tune/child.h"
#include "autotune/tune/interleave.h"
#include "autotune/tune/tune.h"

/* Of the budget: for the races, for the duels that follow them, and for comparing errors under --objective accuracy. */
#define RACING_SHARE 0.06
#define DUELLING_SHARE 0.03
#define POOLING_SHARE 0.04

/* A variant must take less than this share of the original's time; anything nearer is a tie. */
#define CLEAR_WIN 0.97

/* One distinct text. It is what a Score's `variant` points to. */
typedef struct {
    AnswerList answers; /* the first that gave it */
    Variant variant;
    const char *digest;
    Score score;          /* in run_cost()'s terms */
    Trial trial;          /* its latest full one, or how it failed */
    const char *failure;  /* why it was turned down; or NULL */
    double error;         /* pooled over many inputs, under --objective accuracy */
    double final_seconds; /* of a call: the median in its latest race, or the mean in a duel since */
} Contender;

typedef struct Station Station;

/* The search on one device, or on all ranks that have one model. */
typedef struct {
    const Device *device;
    const char *label;
    Search *search;
    LIST(Contender *) contenders;
    Variant defaults; /* its loops say why, should no variant do */
    int trials;
    int barren; /* proposals in a row that gave no new text */
    bool exhausted;
    StartList starts;      /* where the pins are met */
    const char *rejection; /* why the first variant that was turned down was */
    bool faulty;           /* some variant failed through a fault in whet */
    StringList foreseen;   /* the answers that have been built, or are being built, as text */
    const Entry *stored;   /* the config's entry for these very conditions; or NULL */
    Contender *incumbent;  /* its winner, unless that is the original */
    const Entry *bequest;  /* the entry that `heir` was taken from, since its specializer is missing; or NULL */
    const Contender *heir;
    double original_error; /* pooled, as a contender's */

    /* With a crew. */
    Station *home;             /* where its finals are held */
    LIST(Contender *) waiting; /* for a station */
    int unfinished;            /* the contenders whose first trials are pending */
    const Score *first_score;  /* that of the defaults */
    double served;             /* the seconds that stations have spent on it */
} Contest;

typedef struct {
    const Contest *contest;
    const Contender *contender;
} Attempt;

typedef struct {
    Arena *arena;
    const TuneRequest *request;
    Bench *bench;
    Journal *journal;
    LIST(Contest) contests;
    double started;         /* moves back by the cost of each trial that the journal gives */
    double opening_seconds; /* what it took to open the bench */
    double search_ends;     /* in seconds spent */
    LIST(Attempt) attempts; /* one a trial */
    Load first_load, finals_load;
    bool told_busy;
    StringList reported; /* the kinds of fault that the user has been told of */
    bool interrupted;
    LIST(pid_t) builders;
    AnswerList preferences; /* what each device's own search found, for the parts that a mixed variant gives it */

    /* With a crew, there is no `bench`. */
    LIST(Station) stations; /* one a member */
    const Contest *posted;  /* whose home stands in for that */
} Run;

/* tune.c */

/* Opens the run's bench, or those of its crew. */
TuneStatus run_open_bench(Run *run, TuneResult *result);

/* post.c: as in bench.h and interleave.h, wherever the run's bench is. */

Baseline run_baseline(const Run *run); /* {0} while there is none */
Trial run_measure_fully(Run *run, Candidate candidate);
double run_race(Run *run, const Candidate *finalists, int count, double seconds, Trial *trials);
Verdict run_verify(Run *run, Candidate candidate, const int *edges, int edge_count, double seconds);
int run_pool_errors(Run *run, const Candidate *candidates, int count, double seconds, double *errors);
Interleaving *run_interleaving_begin(Run *run, const Candidate *candidates, int count);
void run_interleaving_end(const Run *run, Interleaving *interleaving);
void run_close_bench(Run *run);

/* Of the bench's machine. */
Load run_load(const Run *run);
int run_processors(const Run *run);
Limit run_find_limit(Run *run, const Device *device);

/* run.c */

double run_spent(const Run *run);

/* `contest` and `message` may be NULL. */
void run_report(const Run *run, TuneEventKind kind, const Contest *contest, const char *message);

/* What the search keeps small: a call's time; or its energy, as the time in which the original would use as much. So it
 * always compares with the original's time. */
double run_cost(const Run *run, Trial trial);

/* The least cost on any device, or with a crew on the posted contest's; 0 if there is none. */
double run_best_cost(const Run *run);

/* A call's time in the search, whatever the objective. */
double contender_seconds(const Run *run, const Contender *contender);

Candidate candidate_of(const Contest *contest, const Contender *contender);

/* NULL if no trial had this text. */
Contender *find_contender(const Contest *contest, const char *text);

/* Writes a finalist's result to the journal, and turns it down if it has failed. */
void run_note_final(Run *run, Contest *contest, const char *event, Contender *contender, Trial trial, double cost);

/* Notes why a variant was turned down and, if whet or a claim is at fault, tells the user. */
void run_reject(Run *run, Contest *contest, AnswerList answers, const char *what, const char *message, bool bug);
void run_reject_trial(Run *run, Contest *contest, Contender *contender, TrialStatus status, const char *message);

/* Takes note of the first interrupt and lowers the flag. Returns false if there is none, or if this is a later one. */
bool run_take_interrupt(Run *run);

/* description.c */

/* Everything that a time depends on, or the course of the search. The caller owns the result. */
json_t *describe_run(const Run *run);

/* precedents.c */

/* Finds each contest's stored winner and its other starting points, and opens its search. */
void start_searches(Run *run);

/* What this run can tell one at other sizes. */
LeadList leads_from(const Run *run);

/* legacy.c */

/* Adds answers that turn off each loaded specializer that is not among `kept`, and generates with them. */
ChildEnding generate_only_with(const Run *run, const Device *device, PluginOriginList kept, AnswerList *answers,
                               Variant *variant);

/* For the variant that was generated last: as stored_is_variant(), whichever other specializers came or went. */
bool remakes_stored(const Run *run, const Entry *entry, const Variant *variant);

/* One that shaped the entry's winner, and now comes from another file; or is not loaded, or is retired. Or NULL. */
const PluginOrigin *changed_specializer(const Run *run, const Entry *entry);
const PluginOrigin *absent_specializer(const Run *run, const Contest *contest, const Entry *entry);

/* Makes a variant, without accounts, of the entry alone. Returns false if the run's options rule it out. */
bool inherit_stored(const Run *run, const Entry *entry, Variant *variant);

PluginOriginList origins_of(const Run *run, const DeviceResult *result);

/* watch.c */

/* Tells the user, once, if other programs have been keeping the machine busy. */
void watch_load(Run *run, const Contest *contest);

/* How many processors they took during the run, or its finals; 0 if that does not disturb this contest. */
double busy_processors(const Run *run, const Contest *contest);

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

/* One step of that. With a crew, what it would time joins the contest's `waiting`. Returns false at the end. */
bool contest_step(Run *run, Contest *contest, double until);
bool contest_has_time(Run *run, Contest *contest, double until);

/* As bench_measure() takes them. */
typedef struct {
    double to_beat, deadline;
} Terms;

Terms contest_terms(const Run *run, const Contest *contest, const Contender *contender, double until);

/* For one that was waiting. `cost` is what it has taken from the budget. */
void contest_finish_trial(Run *run, Contest *contest, Contender *contender, Trial trial, double cost);

/* Those that were never timed are no longer contenders. */
void contest_forget_waiting(Contest *contest);

/* shares.c */

/* Divides the search among the contests. */
void search_devices(Run *run);

/* Whether the contest is worth a long race. */
bool is_in_the_running(const Run *run, const Contest *contest);

/* Whether it is a mix of devices that has not beaten each of them alone, and so deserves no entry. */
bool is_idle_mix(const Run *run, const Contest *contest);

/* race.c */

/* What a finalist's time in a race counts as, when the places are given out. */
double placing_seconds(double seconds, bool defaults, double original_seconds);

typedef struct {
    Contender *contender; /* NULL for the original */
    Trial trial;          /* in the race */
    double counted;       /* from placing_seconds() */
    double error;         /* pooled; 0 unless the objective is accuracy */
    bool too_slow;        /* for --slowdown */
} Finalist;

/* Beside the best, there are the defaults or the fastest, and the stored winner. */
enum { BEST_FINALISTS = 4, MAX_FINALISTS = BEST_FINALISTS + 2 };

typedef struct {
    Finalist finalists[MAX_FINALISTS]; /* in the order they finished */
    int count;
    Finalist original;
} Heat;

/* Returns false if it was interrupted. */
bool race_finalists(Run *run, Contest *contest, double seconds, Heat *heat);

/* finals.c */

/* Picks and checks the contest's winner. Returns false if there is no result: after an interrupt, or with `*error`. */
bool contest_decide(Run *run, Contest *contest, double race_seconds, DeviceResult *result, const char **error);

/* upsets.c */

/* Whether a finalist that had been far ahead of the winner has lost by slowing down. A NULL winner is the original. */
bool is_an_upset(const Run *run, const Contest *contest, const Heat *heat, const Contender *winner);

/* Whether the stored winner may have lost to this challenger only because the machine is busier than in its tuning. */
bool load_shields_stored(const Run *run, const Contest *contest, Trial challenger);

/* accuracy.c */

/* Pools the errors of the variants that are fast enough, the incumbent and the original. Returns the most accurate of
 * those variants, one for each error and at most `most`. */
PointList most_accurate(Run *run, Contest *contest, int most);

/* title.c */

/* What the duels are likely to take beyond their share, because calls are slow. */
double duels_overtime(const Run *run);

typedef enum { TITLE_SETTLED, TITLE_FORFEITED, TITLE_INTERRUPTED } TitleEnding;

/* Sets the finalist against the stored winner, and the better of them against the original. `stored` may be NULL. Gives
 * the result its winner's figures, and `*best` the better variant. TITLE_FORFEITED means that one of them failed. */
TitleEnding settle_title(Run *run, Contest *contest, const Finalist *finalist, const Finalist *stored,
                         const Finalist *original, Contender **best, DeviceResult *result);

/* reckoning.c */

/* Counts the original's work, and measures how fast the processor could do it. Nothing else should be running. */
Limit find_limit(const Run *run, const Device *device);

/* verdicts.c */

/* The accounts of the result's loops, with what the search learnt of those that stay in order, and with hints. */
AccountList judge_loops(const Run *run, const Contest *contest, const DeviceResult *result);

#endif
