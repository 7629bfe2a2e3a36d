/* What compilers spell differently. */
#ifndef COPPICE_OS_COMPILER_H
#define COPPICE_OS_COMPILER_H

/* Each goes before a function's declaration. OS_PRINTF has the positions of the format and of its first
 * argument. */
#if defined(__MINGW32__) && !defined(__clang__)
#define OS_PRINTF(string, first) __attribute__((format(gnu_printf, string, first)))
#elif defined(__GNUC__)
#define OS_PRINTF(string, first) __attribute__((format(printf, string, first)))
#else
#define OS_PRINTF(string, first)
#endif

#ifdef __GNUC__
#define OS_RETURNS_NONNULL __attribute__((returns_nonnull))
#define OS_COLD __attribute__((cold))
#define OS_NOINLINE __attribute__((noinline))
#else
#define OS_RETURNS_NONNULL
#define OS_COLD
#define OS_NOINLINE __declspec(noinline)
#endif

/* OS_EXPORT is for a function that another's header has declared: a DLL lists those in a .def file. OS_HIDDEN
 * spares the uses of a variable an indirection. */
#ifdef _WIN32
#define OS_EXPORT
#define OS_HIDDEN
#else
#define OS_EXPORT __attribute__((visibility("default")))
#define OS_HIDDEN __attribute__((visibility("hidden")))
#endif

#endif
