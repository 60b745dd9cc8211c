/* Prints the calls that tell libwhet how much work a region or a kernel is. They stand behind WHET_HOSTED_1. */
#ifndef WHET_BACKENDS_HOSTED_WORK_H
#define WHET_BACKENDS_HOSTED_WORK_H

#include "ast/passes/outlining.h"
#include "ast/print.h"

/* These stand around a region's work on the CPU, after the last place where it may decline. */
void print_work_begin(Printer *printer, const Outline *outline);
void print_work_end(Printer *printer);

/* Comes before the launch of a kernel that does the work of `source`, a statement of the outline's region. */
void print_announcement(Printer *printer, const Outline *outline, const Stmt *source);

#endif
