/* Rank 0 does not wait for ever for a rank that hangs or has gone. */
#include "autotune/cluster/crew.h"
#include "autotune/measure/clock.h"
#include "tests/support/workspace.h"

#include <math.h>
#include <sys/socket.h>

/* With one member, whose end of the socket is the test's. */
static Crew *crew_of_one(Arena *arena, Transport **theirs)
{
    int ends[2];
    assert_false(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends));
    Transport *ours = transport_new(arena, 0, 2);
    *theirs = transport_new(arena, 1, 2);
    ours->is_local = (*theirs)->is_local = true;
    ours->routes[1].socket = ends[0];
    (*theirs)->routes[0].socket = ends[1];
    Crew *crew = crew_new(arena, ours);
    crew->patience = 0.01;
    return crew;
}

static void a_member_that_ignores_a_cancellation_is_left_out(void **state)
{
    Transport *theirs = NULL;
    Crew *crew = crew_of_one(*state, &theirs);
    Member *member = crew->members.items;
    volatile sig_atomic_t interrupted = 1;

    /* One that answers stays, and its next order has no limit. */
    report_send(theirs, (Report){.number = 7});
    assert_true(crew_ask(crew, member, (Order){.kind = ORDER_LOAD}, &interrupted).number == 7);
    crew_send(crew, member, (Order){.kind = ORDER_LOAD});
    Report report;
    assert_null(crew_wait(crew, clock_seconds() + 3 * crew->patience, NULL, &report));
    assert_false(member->out);

    crew_send(crew, member, (Order){.kind = ORDER_CANCEL});
    assert_ptr_equal(crew_wait(crew, INFINITY, NULL, &report), member);
    assert_string_equal(report.error, "it no longer answers");
    assert_true(member->out && !member->busy);

    /* What it says after that counts for nothing. */
    report_send(theirs, (Report){.number = 8});
    assert_null(crew_wait(crew, 0, NULL, &report));
    transport_close(theirs);
    transport_close(crew->transport);
}

static void a_member_that_has_gone_is_left_out(void **state)
{
    Transport *theirs = NULL;
    Crew *crew = crew_of_one(*state, &theirs);
    transport_close(theirs);
    assert_string_equal(crew_ask(crew, crew->members.items, (Order){.kind = ORDER_LOAD}, NULL).error,
                        "its process has ended");
    assert_false(crew_has_members(crew));
    transport_close(crew->transport);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(a_member_that_ignores_a_cancellation_is_left_out, open_arena, close_arena),
        cmocka_unit_test_setup_teardown(a_member_that_has_gone_is_left_out, open_arena, close_arena),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
