/* Threads, variables, the user's folders and memory of unknown extent. */
#include "support/system.h"
#include "os/environment.h"
#include "os/memory.h"
#include "os/thread.h"

#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#ifndef _WIN32
static void note_whether_interrupts_are_blocked(void *answer)
{
    sigset_t blocked;
    *(bool *)answer = pthread_sigmask(SIG_BLOCK, NULL, &blocked) == 0 && sigismember(&blocked, SIGINT);
}

static void a_new_thread_takes_no_signals(void **state)
{
    (void)state;
    OsThread thread;
    bool there, here;
    assert_true(os_thread_start(&thread, note_whether_interrupts_are_blocked, &there));
    os_thread_join(&thread);
    note_whether_interrupts_are_blocked(&here);
    assert_true(there && !here);
}
#endif

static OsMutex mutex = OS_MUTEX_INIT;
static OsCondition condition = OS_CONDITION_INIT;
static bool signalled;

static void signal_condition(void *unused)
{
    (void)unused;
    os_mutex_lock(&mutex);
    signalled = true;
    os_condition_broadcast(&condition);
    os_mutex_unlock(&mutex);
}

static void waiting_lends_the_mutex_to_another_thread(void **state)
{
    (void)state;
    OsThread thread;
    os_mutex_lock(&mutex);
    assert_true(os_thread_start(&thread, signal_condition, NULL));
    while (!signalled)
        os_condition_wait(&condition, &mutex);
    assert_false(os_mutex_try_lock(&mutex));
    os_mutex_unlock(&mutex);
    os_thread_join(&thread);
}

static void count_entry(const void *count, const char *entry)
{
    *(int *)count += strcmp(entry, "COPPICE_TEST=\xe6\x9c\xa8") == 0;
}

static void a_variable_is_utf8_and_may_be_empty(void **state)
{
    (void)state;
    assert_int_equal(os_environment_set(ON_WINDOWS ? "Coppice_test" : "COPPICE_TEST", "\xe6\x9c\xa8"), 0);
    assert_string_equal(os_environment_get("COPPICE_TEST"), "\xe6\x9c\xa8");
    int count = 0;
    os_environment_visit(count_entry, &count);
    assert_int_equal(count, 1);
    assert_int_equal(os_environment_set("COPPICE_TEST", ""), 0);
    assert_string_equal(os_environment_get("COPPICE_TEST"), "");
    for (int twice = 0; twice < 2; twice++)
        assert_int_equal(os_environment_set("COPPICE_TEST", NULL), 0);
    assert_null(os_environment_get("COPPICE_TEST"));
}

static void the_cache_folder_comes_only_from_an_absolute_path(void **state)
{
    (void)state;
    static const struct {
        const char *named, *home, *expected;
    } cases[] = {
#ifdef _WIN32
        {"C:\\Local", NULL, "C:\\Local"},
        {"\\\\server\\share", NULL, "\\\\server\\share"},
        {"C:Local", NULL, NULL},
#else
        {"/xdg", "/home", "/xdg"},
        {"xdg", "/home", "/home/.cache"},
        {NULL, "/home", "/home/.cache"},
#endif
        {"", "home", NULL},
        {NULL, NULL, NULL}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        assert_int_equal(os_environment_set(CACHE_VARIABLE, cases[i].named), 0);
        assert_int_equal(os_environment_set("HOME", cases[i].home), 0);
        char path[OS_PATH_MAX];
        assert_int_equal(os_user_cache_folder(path), cases[i].expected != NULL);
        if (cases[i].expected)
            assert_string_equal(path, cases[i].expected);
    }
}

static void a_safe_copy_stops_at_an_unreadable_page(void **state)
{
    (void)state;
    const size_t page = page_size();
    char *pages = pages_allocate(2), copy[OS_SAFE_COPY_SIZE];
    assert_non_null(pages);
    for (size_t i = 0; i < 2 * page; i++)
        pages[i] = (char)(i % 101);
    const char *source = pages + page - 24;

    assert_int_equal(os_safe_copy(copy, source), sizeof copy);
    assert_memory_equal(copy, source, sizeof copy);
    assert_true(pages_protect(pages + page, 1, PAGES_UNREADABLE));
    assert_int_equal(os_safe_copy(copy, source), 24);
    pages_free(pages, 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
#ifndef _WIN32
        cmocka_unit_test(a_new_thread_takes_no_signals),
#endif
        cmocka_unit_test(waiting_lends_the_mutex_to_another_thread),
        cmocka_unit_test(a_variable_is_utf8_and_may_be_empty),
        cmocka_unit_test(the_cache_folder_comes_only_from_an_absolute_path),
        cmocka_unit_test(a_safe_copy_stops_at_an_unreadable_page),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
