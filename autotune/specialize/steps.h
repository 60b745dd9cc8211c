/* What the files that put passes behind whet/specializer.h share. */
#ifndef WHET_AUTOTUNE_SPECIALIZE_STEPS_H
#define WHET_AUTOTUNE_SPECIALIZE_STEPS_H

#include "autotune/specialize/verbs.h"

/* The passes, as --without and the record name them. */
#define DISTRIBUTION "distribution"
#define REASSOCIATION "reassociation"
#define FUSION "fusion"
#define PARALLELIZATION "parallelization"
#define INTERCHANGE "interchange"
#define SPLIT "split"
#define STAGE "stage"
#define PRIVATIZATION "privatization"
#define REORDER "reorder"
#define VERSION "version"
#define SKEW "skew"

/* Both take a null handle. */
const Symbol *iterator_of(const whet_loop *loop);
const char *label_of(const whet_loop *loop);

/* Runs a pass, and notes the step as "ACTION loop LABEL". */
void on_loop(whet_variant *variant, const whet_loop *loop, const char *name,
             const Region *(*pass)(Pass *, const Region *, const Symbol *), const char *action);

/* Like begin_step, but a null array is a refusal. */
bool begin_on_array(whet_variant *variant, const whet_array *array, const char *name);

/* These return false after refusing on any other device. `action` completes "cannot ...". */
bool require_cpu(whet_variant *variant, const char *action);
bool require_opencl(whet_variant *variant, const char *action);

#endif
