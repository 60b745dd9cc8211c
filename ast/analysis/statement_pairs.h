/* Dependences between any two statements of a region, however each is nested. When in doubt, there is one. */
#ifndef WHET_AST_ANALYSIS_STATEMENT_PAIRS_H
#define WHET_AST_ANALYSIS_STATEMENT_PAIRS_H

#include "ast/analysis/distance.h"

/* In one iteration of all the loops around both. */
bool statements_conflict(Analyzer *analyzer, const Region *region, const Stmt *first, const Stmt *second);

/* By how much the iterator of a loop around both has grown, when `second` conflicts with an earlier `first`. */
Distance statements_distance(Analyzer *analyzer, const Region *region, const Stmt *loop, const Stmt *first,
                             const Stmt *second);

#endif
