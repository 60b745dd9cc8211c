/* Numbers of the public types. A long double holds each of them exactly. */
#ifndef WHET_AUTOTUNE_RUNTIME_NUMBERS_H
#define WHET_AUTOTUNE_RUNTIME_NUMBERS_H

#include <whet/whet.h>

typedef union {
    unsigned char byte;
    unsigned short half;
    unsigned word;
    unsigned long whole;
    float single;
    double real;
    long double extended;
} Number;

/* Returns false if the type cannot keep the value. With `may_round`, a float type need only have the range. */
bool number_convert(whet_type type, long double value, bool may_round, Number *number);

/* Returns false if it is no integer, or too large for a long. */
bool integer_at(whet_type type, const void *memory, long *value);

/* Reads it as C does, whatever the locale. Returns false unless the text is a value of the type. */
bool value_from_text(whet_type type, const char *text, long double *value);

#endif
