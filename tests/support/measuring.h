/* Opens a bench on a few lines of C, with variants written by hand, so that measuring is tested without any pass. */
#ifndef WHET_TESTS_SUPPORT_MEASURING_H
#define WHET_TESTS_SUPPORT_MEASURING_H

#include "autotune/measure/bench.h"

#include <stdint.h>

/* A test's state. `request` holds the options of the bench to be opened. */
typedef struct {
    Arena *arena;
    const char *folder; /* temporary */
    const Program *program;
    ArgumentRequest arguments;
    StringList flags, links;
    const char *imported, *precise; /* bodies for the references; the original's by default */
    BenchRequest request;
    Bench *bench;
    BenchError error;
} Rig;

int rig_set_up(void **state);
int rig_tear_down(void **state);

#define RIG_TEST(test) cmocka_unit_test_setup_teardown(test, rig_set_up, rig_tear_down)
#define WORDS(...) ((StringList){(const char *[]){__VA_ARGS__}, COUNT_OF(((const char *[]){__VA_ARGS__}))})

#define assert_mentions(text, part) rig_assert_mentions(text, part, __FILE__, __LINE__)
void rig_assert_mentions(const char *text, const char *part, const char *file, int line);

#define assert_status(result, expected)                                                                                \
    do {                                                                                                               \
        __typeof__(result) outcome = (result);                                                                         \
        rig_assert_status(outcome.status, outcome.message, expected, __FILE__, __LINE__);                              \
    } while (0)
void rig_assert_status(TrialStatus status, const char *message, TrialStatus expected, const char *file, int line);

/* These write a file in the rig's folder, and return its path. An .npy file is of version 1. */
const char *rig_write(Rig *rig, const char *name, const void *bytes, size_t length);
const char *rig_write_npy(Rig *rig, const char *name, const char *dtype, const void *numbers, size_t count);

/* Imports the function `f`. */
void rig_import(Rig *rig, const char *source);

/* Imports `f` and opens a bench. The first may leave `bench` NULL; the second then fails the test. */
void rig_try_open(Rig *rig, const char *source, const char *set);
void rig_open(Rig *rig, const char *source, const char *set);

/* A CPU variant with these statements as its body. They see the function's parameters, and `context`. */
Candidate rig_variant(Rig *rig, const char *body);

Trial rig_measure(Rig *rig, const char *body);
Verdict rig_verify(Rig *rig, const char *body, int edge);

/* The variant must fail its trial as wrong, with a message that has `part` in it. */
#define assert_wrong(rig, body, part)                                                                                  \
    do {                                                                                                               \
        Trial wrong = rig_measure(rig, body);                                                                          \
        assert_status(wrong, TRIAL_WRONG);                                                                             \
        assert_mentions(wrong.message, part);                                                                          \
    } while (0)

#endif
