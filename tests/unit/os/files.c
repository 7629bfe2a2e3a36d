/* Reading files, and writing them whole or not at all. Each test runs in an empty folder. */
#include "os/file_writer.h"
#include "support/system.h"

#include <errno.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#ifndef _WIN32
#include <sys/resource.h>
#include <sys/stat.h>
#endif

#include <cmocka.h>

static int write_text(const char *path, OsWriteMode mode, const char *text)
{
    return os_file_write(path, mode, text, strlen(text));
}

static void expect_text(const char *path, const char *text)
{
    void *bytes;
    size_t size;
    assert_int_equal(os_file_read(path, strlen(text), &bytes, &size), 0);
    assert_int_equal(size, strlen(text));
    assert_memory_equal(bytes, text, size);
    free(bytes);
}

/* Counts the hidden ones too, so it shows a temporary file that was left behind. */
static size_t file_count(void)
{
    return count_files(".", "", NULL);
}

#ifndef _WIN32
static unsigned permissions(const char *path)
{
    struct stat status;
    assert_int_equal(stat(path, &status), 0);
    return status.st_mode & 0777;
}
#endif

static void the_old_file_stays_until_the_commit(void **state)
{
    (void)state;
    assert_int_equal(write_text("file", OS_WRITE_REPLACE, "old"), 0);
    OsFileWriter discarded, committed;
    assert_int_equal(os_file_writer_open(&discarded, "file", OS_WRITE_REPLACE), 0);
    assert_int_equal(os_file_writer_open(&committed, "file", OS_WRITE_REPLACE), 0);
    fputs("discarded", discarded.stream);
    fputs("new", committed.stream);
    fflush(committed.stream);
    os_file_writer_discard(&discarded);
    expect_text("file", "old");
    assert_int_equal(os_file_writer_commit(&committed), 0);
    expect_text("file", "new");
    assert_int_equal(file_count(), 1);
}

static void a_new_file_never_replaces_even_one_that_came_meanwhile(void **state)
{
    (void)state;
    OsFileWriter slower;
    assert_int_equal(os_file_writer_open(&slower, "file", OS_WRITE_NEW), 0);
    assert_int_equal(write_text("file", OS_WRITE_NEW, "first"), 0);
    assert_int_equal(os_file_writer_commit(&slower), EEXIST);
    assert_int_equal(write_text("file", OS_WRITE_NEW, "second"), EEXIST);
    expect_text("file", "first");
    assert_int_equal(file_count(), 1);
}

static void a_failed_write_leaves_nothing(void **state)
{
    (void)state;
    assert_int_equal(write_text("missing/file", OS_WRITE_REPLACE, "a"), ENOENT);
    assert_int_equal(os_folder_create("folder"), 0);
    assert_int_equal(write_text("folder", OS_WRITE_REPLACE, "a"), EISDIR);
    assert_int_equal(file_count(), 1);
}

static void only_a_regular_file_within_the_limit_is_read(void **state)
{
    (void)state;
    assert_int_equal(write_text("file", OS_WRITE_NEW, "12345"), 0);
#ifndef _WIN32
    assert_int_equal(mkfifo("pipe", 0600), 0);
#endif
    const struct {
        const char *path;
        OsPathType type;
        int error;
    } cases[] = {{"file", OS_PATH_FILE, EFBIG},
                 {ON_WINDOWS ? "NUL" : "pipe", OS_PATH_SPECIAL, EINVAL},
                 {".", OS_PATH_FOLDER, EISDIR},
                 {"missing", OS_PATH_NONE, ENOENT}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        assert_int_equal(os_path_type(cases[i].path), cases[i].type);
        assert_int_equal(os_file_read(cases[i].path, 4, &(void *){NULL}, &(size_t){0}), cases[i].error);
    }
}

static void only_a_private_folder_gets_its_parents_created(void **state)
{
    (void)state;
    assert_int_equal(os_folder_create("parent/child"), ENOENT);
    assert_int_equal(os_folder_create_private("parent/child"), 0);
#ifndef _WIN32
    assert_int_equal(permissions("parent"), 0700);
    assert_int_equal(permissions("parent/child"), 0700);
#endif
    assert_int_equal(os_folder_create("parent/child"), 0);
}

/* Longer than Windows's MAX_PATH, and in no code page but UTF-8. */
static void a_path_may_be_long_and_have_accents(void **state)
{
    (void)state;
    char path[OS_PATH_MAX], found[OS_PATH_MAX];
    const char *name = "\xc3\xa9t\xc3\xa9 \xe6\x9c\xa8 \xf0\x9f\x8c\xb3";
    const int length = snprintf(path, sizeof path, "%0200d/%0200d/%s", 1, 2, name);
    assert_int_equal(os_folder_create_private(path), 0);
    assert_int_equal(os_path_check_writable(path), 0);
    snprintf(path + length, sizeof path - length, "/%s", name);
    assert_int_equal(write_text(path, OS_WRITE_NEW, "a\r\nb\n\x1a"), 0);
    expect_text(path, "a\r\nb\n\x1a");
    assert_int_equal(os_path_resolve(path, found), 0);
    assert_string_equal(os_path_file_name(found), name);
    assert_true(os_path_is_same_file(path, found));
    path[length] = '\0';
    assert_false(os_path_is_same_file(path, found));
    assert_int_equal(count_files(path, name, NULL), 1);
    assert_int_equal(os_file_remove(found), 0);
    assert_int_equal(os_file_remove(found), ENOENT);
}

static void an_absolute_path_survives_a_change_of_folder(void **state)
{
    (void)state;
    char path[OS_PATH_MAX];
    assert_int_equal(os_path_make_absolute("file", path), 0);
    assert_int_equal(os_folder_create("folder") || chdir("folder"), 0);
    assert_int_equal(write_text(path, OS_WRITE_NEW, "text"), 0);
    expect_text("../file", "text");
}

#ifndef _WIN32
static void permissions_come_from_the_umask_or_the_old_file_unless_private(void **state)
{
    (void)state;
    umask(027);
    assert_int_equal(write_text("file", OS_WRITE_REPLACE, "a"), 0);
    assert_int_equal(permissions("file"), 0640);
    assert_int_equal(chmod("file", 0664), 0);
    assert_int_equal(write_text("file", OS_WRITE_REPLACE, "b"), 0);
    assert_int_equal(permissions("file"), 0664);
    assert_int_equal(write_text("file", OS_WRITE_REPLACE_PRIVATE, "c"), 0);
    assert_int_equal(permissions("file"), 0600);
}

static void a_symbolic_link_is_replaced_and_not_followed(void **state)
{
    (void)state;
    assert_int_equal(write_text("target", OS_WRITE_NEW, "old"), 0);
    assert_int_equal(symlink("target", "link"), 0);
    assert_true(os_path_is_same_file("link", "target"));
    assert_int_equal(write_text("link", OS_WRITE_REPLACE, "new"), 0);
    assert_false(os_path_is_same_file("link", "target"));
    expect_text("target", "old");
}

static void a_write_past_the_size_limit_leaves_nothing_and_raises_no_signal(void **state)
{
    (void)state;
    struct rlimit before;
    assert_int_equal(getrlimit(RLIMIT_FSIZE, &before), 0);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &(struct rlimit){4, before.rlim_max}), 0);
    const int too_large = write_text("file", OS_WRITE_REPLACE, "12345");
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &before), 0);
    assert_int_equal(too_large, EFBIG);
    assert_int_equal(file_count(), 0);
}

static void a_file_is_created_through_a_link_and_removed(void **state)
{
    (void)state;
    assert_int_equal(symlink("target", "link"), 0);
    FILE *file = os_file_create("link");
    assert_true(file && fputs("text", file) >= 0 && fclose(file) == 0);
    expect_text("target", "text");
    assert_int_equal(os_file_remove("target"), 0);
    assert_int_equal(os_file_remove("target"), ENOENT);
}
#endif

static char folder[OS_PATH_MAX];

static int enter_new_folder(void **state)
{
    (void)state;
    return os_temporary_folder_create(folder) || chdir(folder);
}

static int remove_folder(void **state)
{
    (void)state;
    return chdir("/") || os_temporary_folder_remove(folder);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, enter_new_folder, remove_folder)

#ifdef __linux__
static void a_new_file_has_no_name_that_a_killed_process_could_leave(void **state)
{
    (void)state;
    OsFileWriter writer;
    umask(027);
    assert_int_equal(os_file_writer_open(&writer, "file", OS_WRITE_NEW), 0);
    assert_true(fputs("part", writer.stream) >= 0 && fflush(writer.stream) == 0);
    const size_t named = file_count();
    assert_true(fputs(" and rest", writer.stream) >= 0);
    assert_int_equal(os_file_writer_commit(&writer), 0);
    expect_text("file", "part and rest");
    assert_int_equal(permissions("file"), 0640);
    if (!writer.is_unnamed) {
        print_message("skipped: this file system has no O_TMPFILE\n");
        skip();
    }
    assert_int_equal(named, 0);
}
#endif

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(the_old_file_stays_until_the_commit),
        TEST(a_new_file_never_replaces_even_one_that_came_meanwhile),
        TEST(a_failed_write_leaves_nothing),
        TEST(only_a_regular_file_within_the_limit_is_read),
        TEST(only_a_private_folder_gets_its_parents_created),
        TEST(a_path_may_be_long_and_have_accents),
        TEST(an_absolute_path_survives_a_change_of_folder),
#ifndef _WIN32
        TEST(permissions_come_from_the_umask_or_the_old_file_unless_private),
        TEST(a_symbolic_link_is_replaced_and_not_followed),
        TEST(a_file_is_created_through_a_link_and_removed),
        TEST(a_write_past_the_size_limit_leaves_nothing_and_raises_no_signal),
#endif
#ifdef __linux__
        TEST(a_new_file_has_no_name_that_a_killed_process_could_leave),
#endif
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
