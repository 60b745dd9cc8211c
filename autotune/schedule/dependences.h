/* What a nest's own reads and writes ask of a schedule. */
#ifndef WHET_AUTOTUNE_SCHEDULE_DEPENDENCES_H
#define WHET_AUTOTUNE_SCHEDULE_DEPENDENCES_H

#include "autotune/schedule/constraints.h"

/* Completes a problem that state_constraints began: its precedences, its variables, and where statements may repeat. */
void state_dependences(Pass *pass, const Nest *nest, TagList tags, Problem *problem);

#endif
