/* Runs a variant on an OpenCL device beside its original. */
#ifndef WHET_TESTS_SUPPORT_DEVICE_RUN_H
#define WHET_TESTS_SUPPORT_DEVICE_RUN_H

#include "ast/program.h"
#include "backends/device.h"
#include "tests/support/faults.h"
#include "whet/variant.h"

/* Every function run here has this head. Its arrays may be read up to SLACK elements outside their m * n + m + n. */
#define DEVICE_FUNCTION "float f(int m, int n, const float *a, float *b, float *out)"

enum { SLACK = 16 };

typedef float (*DeviceFunction)(int m, int n, const float *a, float *b, float *out);

typedef struct {
    DeviceFunction original, drop_in;
    int (*prepare)(whet_context_1 *context);
    void (*run)(whet_context_1 *context, void *const *arguments, void *result);
    void (*release)(whet_context_1 *context);
    Faults *faults;
} DeviceVariant;

/* The arguments and the result of one call. The numbers are small and whole, so that sums are exact in any order. */
typedef struct {
    int m, n;
    float *a, *b, *out;
    float result;
    float *memory; /* holds the three arrays, each with its slack */
    size_t bytes;
} DeviceCall;

/* The first device that is no GPU, or else the first. Fails the test if there is none. */
Device test_device(Arena *arena);

/* Builds `text`, which has the variants' interface for `f`. Any warning fails the test. */
DeviceVariant load_device_variant(Arena *arena, const Program *program, const char *text);

DeviceCall device_call(Arena *arena, int m, int n);
void run_device_call(const DeviceVariant *variant, whet_context_1 *context, DeviceCall *call);

/* Runs the original on `fresh`, and fails the test unless that gives the same bits as are in `call`. */
void assert_as_original(const DeviceVariant *variant, const DeviceCall *call, DeviceCall fresh);

/* At sizes 0, 1, odd ones and whole groups. The device must do the work at the larger ones. */
void assert_right_on_device(Arena *arena, const DeviceVariant *variant);

#endif
