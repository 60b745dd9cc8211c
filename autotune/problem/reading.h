/* Reads the parts of a problem file. As with any cursor, the first error sticks. */
#ifndef WHET_AUTOTUNE_PROBLEM_READING_H
#define WHET_AUTOTUNE_PROBLEM_READING_H

#include "autotune/problem/rules.h"
#include "autotune/record/members.h"

/* As cursor_member(), but null counts as absent, and so does any member of what is absent. */
Cursor problem_member(Cursor cursor, const char *key);

/* Of a list that may be absent. */
size_t problem_length(Cursor cursor);

/* Which of the words the value is, in any case. The last is NULL. Returns `absent` if there is no value, which is an
 * error if that is negative. After an error it returns 0. */
int problem_word(Cursor cursor, const char *const *words, int absent);

/* Notes "PLACE: ...", unless there is an error already. */
void problem_reject(Cursor cursor, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* From a string or a number; `names` and `sequence_offset` are py_parse()'s. NULL after any error. */
const ProblemFormula *problem_formula(Cursor cursor, StringList names, int sequence_offset);

void problem_read_space(Cursor space, TuningProblem *problem, ProblemRules *rules);
void problem_read_kernel(Cursor specification, TuningProblem *problem, ProblemRules *rules);
void problem_read_arguments(Cursor specification, TuningProblem *problem);

/* A formula in the parameters and ProblemSize. With `over_all`, max(name) and the like see all of a parameter's values,
 * in slots that follow the usual ones. */
const ProblemFormula *problem_size_formula(Cursor cursor, const TuningProblem *problem, bool over_all);

/* A file that the problem names: beside it, or else in the folder above or the working one, if it is there. */
const char *problem_file(Cursor cursor, const TuningProblem *problem);

#endif
