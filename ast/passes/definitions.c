#include "ast/passes/definitions.h"

#include "ast/walk.h"

enum { LARGEST_FORMULA = 400 };

const Expr *with_definitions(Arena *arena, const Stmt *root, const Stmt *stmt, const Expr *value)
{
    SymbolList assigned = stmt_assigned(arena, root);
    StmtList path = stmt_path(arena, root, stmt);
    for (int level = path.count - 1; level-- > 0;) {
        if (path.items[level]->kind != STMT_BLOCK)
            continue;
        StmtList statements = path.items[level]->block.statements;
        for (int k = stmts_index(statements, path.items[level + 1]); k-- > 0;) {
            const Stmt *earlier = statements.items[k];
            if (earlier->kind != STMT_DECLARE || !earlier->declare.value ||
                symbols_contain(assigned, earlier->declare.symbol))
                continue;
            value = expr_replace(arena, value, expr_variable(arena, earlier->declare.symbol), earlier->declare.value);
            if (expr_nodes(value, LARGEST_FORMULA) > LARGEST_FORMULA)
                return NULL;
        }
    }
    return value;
}
