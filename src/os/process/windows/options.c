#include "os/process/options.h"

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

char *optarg;
int optind = 1;

static int operand_count; /* passed over so far: they lie just before optind */
static char *next_letter; /* within a word of several short options */

/* Moves the word at optind in front of the operands. */
static char *take_word(char **argv)
{
    char *word = argv[optind], **operands = argv + optind++ - operand_count;
    memmove(operands + 1, operands, (size_t)operand_count * sizeof *argv);
    return *operands = word;
}

static int refuse(char **argv, const char *dashes, const char *name, size_t length, const char *problem)
{
    fprintf(stderr, "%s: option '%s%.*s' %s\n", argv[0], dashes, (int)length, name, problem);
    return '?';
}

/* A name may be cut short while it stays unique. */
static int read_long_option(int argc, char **argv, char *name, const struct option *options)
{
    const size_t length = strcspn(name, "=");
    const struct option *found = NULL;
    bool is_ambiguous = false;
    for (const struct option *option = options; option->name && !(found && !found->name[length]); option++) {
        if (strncmp(option->name, name, length) == 0) {
            is_ambiguous = found && option->name[length];
            found = option;
        }
    }
    if (!found || is_ambiguous)
        return refuse(argv, "--", name, length, found ? "is ambiguous" : "is unrecognized");
    if (found->has_arg == no_argument)
        return name[length] ? refuse(argv, "--", name, length, "takes no argument") : found->val;
    if (!name[length] && optind == argc)
        return refuse(argv, "--", name, length, "requires an argument");
    optarg = name[length] ? name + length + 1 : take_word(argv);
    return found->val;
}

static int read_short_option(int argc, char **argv, const char *letters)
{
    char *letter = next_letter;
    const char *found = *letter == ':' ? NULL : strchr(letters, *letter);
    next_letter = found && found[1] != ':' && letter[1] ? letter + 1 : NULL;
    if (!found)
        return refuse(argv, "-", letter, strlen(letter), "is unrecognized");
    if (found[1] != ':')
        return *letter;
    if (!letter[1] && optind == argc)
        return refuse(argv, "-", letter, 1, "requires an argument");
    optarg = letter[1] ? letter + 1 : take_word(argv);
    return *letter;
}

static bool is_operand(const char *word)
{
    return word[0] != '-' || !word[1];
}

int getopt_long(int argc, char **argv, const char *letters, const struct option *options, int *index)
{
    (void)index;
    const bool stops_at_operand = *letters == '+';
    letters += stops_at_operand;
    optarg = NULL;
    if (optind == 0) {
        optind = 1;
        operand_count = 0;
        next_letter = NULL;
    }
    if (next_letter)
        return read_short_option(argc, argv, letters);

    for (; !stops_at_operand && optind < argc && is_operand(argv[optind]); optind++)
        operand_count++;
    char *word = optind < argc && !is_operand(argv[optind]) ? take_word(argv) : NULL;
    if (!word || strcmp(word, "--") == 0) {
        optind -= operand_count;
        operand_count = 0;
        return -1;
    }
    if (word[1] == '-')
        return read_long_option(argc, argv, word + 2, options);
    next_letter = word + 1;
    return read_short_option(argc, argv, letters);
}
