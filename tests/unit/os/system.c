/* Threads, the user's folders and memory of unknown extent. */
#include "os/environment.h"
#include "os/memory.h"
#include "os/thread.h"

#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cmocka.h>

static bool blocks_interrupts(void)
{
    sigset_t blocked;
    return pthread_sigmask(SIG_BLOCK, NULL, &blocked) == 0 && sigismember(&blocked, SIGINT);
}

static OsMutex mutex = OS_MUTEX_INIT;
static struct {
    bool is_main, blocks_interrupts, got_mutex, has_exited;
} observed;

static void note_exit(void *unused)
{
    (void)unused;
    observed.has_exited = true;
}

static void observe(void *unused)
{
    (void)unused;
    observed.is_main = os_is_main_thread();
    observed.blocks_interrupts = blocks_interrupts();
    observed.got_mutex = os_mutex_try_lock(&mutex);
    os_at_thread_exit(note_exit);
}

static void a_new_thread_takes_no_signals_and_runs_its_exit_callback(void **state)
{
    (void)state;
    OsThread thread;
    os_mutex_lock(&mutex);
    assert_true(os_thread_start(&thread, observe, NULL));
    os_thread_join(&thread);
    os_mutex_unlock(&mutex);
    assert_true(os_is_main_thread() && !observed.is_main);
    assert_true(observed.blocks_interrupts && !blocks_interrupts());
    assert_false(observed.got_mutex);
    assert_true(observed.has_exited);
}

static void the_cache_folder_comes_only_from_an_absolute_path(void **state)
{
    (void)state;
    static const struct {
        const char *xdg, *home, *expected;
    } cases[] = {{"/xdg", "/home", "/xdg"},
                 {"xdg", "/home", "/home/.cache"},
                 {NULL, "/home", "/home/.cache"},
                 {"", "home", NULL},
                 {NULL, NULL, NULL}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        assert_int_equal(os_environment_set("XDG_CACHE_HOME", cases[i].xdg), 0);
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
    const size_t page = (size_t)sysconf(_SC_PAGESIZE);
    char *pages = aligned_alloc(page, 2 * page), copy[OS_SAFE_COPY_SIZE];
    assert_non_null(pages);
    for (size_t i = 0; i < 2 * page; i++)
        pages[i] = (char)(i % 101);
    const char *source = pages + page - 24;

    assert_int_equal(mprotect(pages + page, page, PROT_NONE), 0);
    assert_int_equal(os_safe_copy(copy, source), 24);
    assert_int_equal(mprotect(pages + page, page, PROT_READ | PROT_WRITE), 0);
    assert_int_equal(os_safe_copy(copy, source), sizeof copy);
    assert_memory_equal(copy, source, sizeof copy);
    free(pages);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_new_thread_takes_no_signals_and_runs_its_exit_callback),
        cmocka_unit_test(the_cache_folder_comes_only_from_an_absolute_path),
        cmocka_unit_test(a_safe_copy_stops_at_an_unreadable_page),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
