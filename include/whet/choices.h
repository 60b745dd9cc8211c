/* Choices other than a plain list of integers, and constraints on them. whet/specializer.h includes this. */
#ifndef WHET_CHOICES_H
#define WHET_CHOICES_H

#ifndef WHET_SPECIALIZER_H
#error "include whet/specializer.h, of which this is a part"
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* Values for whet_choose: from `first` up to `last`, in steps. A step below 1, or over 4096 values, is a refusal. */
whet_values whet_range(whet_variant *variant, int first, int last, int step);

/* Those of the values that `allows` is true of. It gets `data`, which may hold earlier answers. If none is left, that
 * is a refusal. */
whet_values whet_where(whet_variant *variant, whet_values values, bool (*allows)(int value, void *data), void *data);

/* A choice of 0 or 1. */
bool whet_choose_flag(whet_variant *variant, const char *name, bool preferred);

/* A list of names, with a null at its end. */
#define WHET_NAMES(...) ((const char *const[]){__VA_ARGS__, 0})

/* Returns the index of one of the names; `preferred` is that of the default. Configs keep the index, so add new names
 * at the end. */
int whet_choose_name(whet_variant *variant, const char *name, const char *const *names, int preferred);

/* Fills `order` with the numbers from 0 to count - 1, through a choice for each place: "name.1", "name.2" and so on. A
 * number comes before another where `precedes`, which may be null, says so; a cycle of those is a refusal. The default
 * takes the lowest number that may come next. */
void whet_choose_order(whet_variant *variant, const char *name, int *order, int count,
                       bool (*precedes)(int first, int second, void *data), void *data);

/* Refuses, with a reason in the manner of printf, unless the condition holds. Returns whether the variant goes on. A
 * refused variant costs no compile, but whet_where spares the search the question. */
bool whet_require(whet_variant *variant, bool condition, const char *format, ...) __attribute__((format(printf, 3, 4)));

#ifdef __cplusplus
}
#endif

#endif
