/* Which rank gets which device, which devices share a search, and who must wait for whom. */
#include "autotune/cluster/seating.h"
#include "tests/support/workspace.h"

static Device cpu(const char *name, int threads)
{
    return (Device){DEVICE_CPU, .name = name, .driver = "", .cores = threads, .instructions = ""};
}

static Device card(const char *name, int index, int namesakes)
{
    return (Device){DEVICE_OPENCL, index, name, "3.0", .gpu = true, .instructions = "", .namesakes = namesakes};
}

static Crew *crew_of(Arena *arena, int members)
{
    return crew_new(arena, transport_new(arena, 0, members + 1));
}

static Member *place(Crew *crew, int rank, const char *machine, size_t core, Device *devices, int count)
{
    Member *member = &crew->members.items[rank - 1];
    member->whereabouts = (Whereabouts){machine, machine, .processors = 1};
    CPU_SET(core, &member->whereabouts.cores);
    member->present = (DeviceList){devices, count};
    return member;
}

static void a_machines_cards_are_dealt_to_its_ranks(void **state)
{
    Device devices[] = {cpu("Zen", 8), card("A100", 0, 0), card("A100", 1, 1)};
    Crew *crew = crew_of(*state, 4);
    Member *first = place(crew, 1, "a", 0, devices, 3), *away = place(crew, 2, "b", 0, devices, 3),
           *second = place(crew, 3, "a", 1, devices, 3), *third = place(crew, 4, "a", 2, devices, 3);
    DeviceList models = seat_members(crew, "opencl");
    assert_int_equal(models.count, 1);
    assert_int_equal(seat_for(first, models.items), 1);
    assert_int_equal(seat_for(second, models.items), 2);
    assert_int_equal(seat_for(third, models.items), 1);
    assert_int_equal(seat_for(away, models.items), 1);
    assert_true(are_neighbours(first, 1, third, 1));
    assert_false(are_neighbours(first, 1, second, 2));
    assert_false(are_neighbours(first, 1, away, 1));
    CPU_SET(0, &second->whereabouts.cores);
    assert_true(are_neighbours(first, 1, second, 2));
}

static void unlike_devices_are_separate_models_in_a_fixed_order(void **state)
{
    Device one[] = {cpu("Zen", 8), card("MI250", 0, 0), card("A100", 1, 0)}, other[] = {cpu("Xeon", 8)};
    Crew *crew = crew_of(*state, 2);
    Member *first = place(crew, 1, "a", 0, one, 3), *second = place(crew, 2, "b", 0, other, 1);
    DeviceList models = seat_members(crew, "all");
    const char *const names[] = {"Xeon", "Zen", "A100", "MI250"};
    assert_int_equal(models.count, COUNT_OF(names));
    for (int index = 0; index < models.count; index++) {
        assert_string_equal(models.items[index].name, names[index]);
        assert_int_equal(seat_for(first, &models.items[index]) >= 0, index > 0);
        assert_int_equal(seat_for(second, &models.items[index]) >= 0, index == 0);
    }
}

static void a_rank_with_other_threads_or_without_the_device_is_left_out(void **state)
{
    Device few[] = {cpu("Zen", 16)}, usual[] = {cpu("Zen", 8), card("A100", 0, 0)};
    for (int on_cards = 0; on_cards < 2; on_cards++) {
        Crew *crew = crew_of(*state, 3);
        Member *odd = place(crew, 1, "a", 0, few, 1);
        place(crew, 2, "b", 0, usual, 2);
        place(crew, 3, "c", 0, usual, 2);
        DeviceList models = seat_members(crew, on_cards ? "opencl" : "cpu");
        assert_int_equal(models.count, 1);
        assert_int_equal(seat_for(odd, models.items), -1);
        assert_true(odd->out);
        assert_int_equal(crew->losses.count, 1);
        assert_contains(crew->losses.items[0], on_cards ? "rank 1 on a is left out: --device opencl: there is no such"
                                                        : "its Zen has 16 cores, and others have 8");
    }
}

static void shares_of_the_cores_are_disjoint(void **state)
{
    cpu_set_t before;
    assert_false(sched_getaffinity(0, sizeof before, &before));
    Whereabouts whole = whereabouts_here(*state), halves[2];
    for (int part = 0; part < 2; part++) {
        keep_share_of_cores(*state, part, 2);
        halves[part] = whereabouts_here(*state);
        assert_false(sched_setaffinity(0, sizeof before, &before));
        assert_true(share_cores(&whole, &halves[part]));
    }
    assert_int_equal(share_cores(&halves[0], &halves[1]), CPU_COUNT(&whole.cores) < 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(a_machines_cards_are_dealt_to_its_ranks),
        ARENA_TEST(unlike_devices_are_separate_models_in_a_fixed_order),
        ARENA_TEST(a_rank_with_other_threads_or_without_the_device_is_left_out),
        ARENA_TEST(shares_of_the_cores_are_disjoint),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
