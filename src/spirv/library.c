#include "spirv/library.h"

#include <string.h>

bool library_open(Library *library, Writer *writer, SpirvWords code)
{
    library->writer = writer;
    if (module_open(writer->job, &library->module, code) && module_index(writer->job, &library->module))
        library->new_ids = job_allocate(writer->job, library->module.bound * sizeof(uint32_t));
    return library->new_ids;
}

void library_free(Library *library, const Job *job)
{
    job_free(job, library->module.definitions);
    job_free(job, library->new_ids);
    job_free(job, library->scratch.words);
}

/* glslang ends a function's name with its parameter types: "name(u1;b1;". */
static uint32_t find_name(const Library *library, const char *name, uint32_t opcode)
{
    const Module *module = &library->module;
    size_t length = strlen(name);
    for (Instruction each = module_first(module); each.count && section_of(each.opcode) <= SECTION_NAMES;
         each = module_next(module, each)) {
        const char *text = each.opcode == SpvOpName ? string_of(each, 2) : "";
        if (!strncmp(text, name, length) && (text[length] == '(' || !text[length]) &&
            module_definition(module, each.words[1]).opcode == opcode)
            return each.words[1];
    }
    job_refuse(library->writer->job, "the traversal library has no %s", name);
    return 0;
}

/* Gives a new id to `id` and to all that its definition, or its body, refers to. */
static void keep(Library *library, uint32_t id)
{
    const Module *module = &library->module;
    Instruction each = module_definition(module, id);
    if (!each.count || library->new_ids[id])
        return;
    library->new_ids[id] = writer_new_id(library->writer);

    bool has_body = each.opcode == SpvOpFunction;
    do {
        for (uint32_t i = 1; i < each.count; i++)
            if (word_is_id(each, i))
                keep(library, each.words[i]);
        each = module_next(module, each);
    } while (has_body && each.opcode != SpvOpFunctionEnd);
}

uint32_t library_function(Library *library, const char *name)
{
    uint32_t id = find_name(library, name, SpvOpFunction);
    keep(library, id);
    return library->new_ids[id];
}

static uint32_t new_id_of(const Library *library, uint32_t id)
{
    return id < library->module.bound ? library->new_ids[id] : 0;
}

/* The instruction under its new ids, until the next call. */
static Instruction renumber(Library *library, Instruction instruction)
{
    library->scratch.count = 0;
    word_list_append(library->writer->job, &library->scratch, instruction.words, instruction.count);
    if (!job_ok(library->writer->job))
        return instruction;
    for (uint32_t i = 1; i < instruction.count; i++)
        if (word_is_id(instruction, i))
            library->scratch.words[i] = new_id_of(library, instruction.words[i]);
    return (Instruction){library->scratch.words, instruction.count, instruction.opcode};
}

static void link_variable(Library *library, Instruction variable, bool zeroed, WordList *variables)
{
    Writer *writer = library->writer;
    Instruction copy = renumber(library, variable);
    word_list_append(writer->job, variables, &copy.words[2], 1);
    if (!zeroed) {
        writer_copy(writer, SECTION_GLOBALS, copy);
        return;
    }
    uint32_t type = new_id_of(library, word_of(module_definition(&library->module, variable.words[1]), 3));
    uint32_t zero = writer_define(writer, SECTION_GLOBALS, SpvOpConstantNull, type, NULL, 0);
    writer_emit(writer, SECTION_GLOBALS, SpvOpVariable,
                OPERANDS(copy.words[1], copy.words[2], copy.words[3], zero));
}

/* Returns the first function. Whatever the module already has takes the module's id from here on. */
static Instruction link_globals(Library *library, LinkOptions options)
{
    const Module *module = &library->module;
    Writer *writer = library->writer;
    uint32_t states = find_name(library, "coppice_queries", SpvOpVariable);

    Instruction each = module_first(module);
    for (; each.count && each.opcode != SpvOpFunction; each = module_next(module, each)) {
        uint32_t id = each.opcode == SpvOpTypeForwardPointer ? each.words[1] : result_of(each);
        if (each.opcode == SpvOpCapability) {
            writer_capability(writer, each.words[1]);
        } else if (each.opcode == SpvOpExtension) {
            writer_extension(writer, string_of(each, 1));
        } else if (!library->new_ids[id]) {
            continue;
        } else if (each.opcode == SpvOpExtInstImport) {
            library->new_ids[id] = writer_import(writer, each);
        } else if (type_is_unique(each.opcode)) {
            Instruction type = renumber(library, each);
            library->new_ids[id] = writer_unique_type(writer, type.opcode, type.words + 2, type.count - 2);
        } else if (each.opcode == SpvOpSpecConstant) {
            library->new_ids[id] = options.query_count; /* the library has no other */
        } else if (each.opcode == SpvOpVariable) {
            link_variable(library, each, id == states, options.variables);
        } else {
            writer_copy(writer, section_of(each.opcode), renumber(library, each));
        }
    }
    return each;
}

static void link_functions(Library *library, Instruction first)
{
    bool kept = false;
    for (Instruction each = first; each.count; each = module_next(&library->module, each)) {
        if (each.opcode == SpvOpFunction)
            kept = library->new_ids[each.words[2]];
        if (kept)
            writer_copy(library->writer, SECTION_FUNCTIONS, renumber(library, each));
    }
}

static void link_annotations(Library *library, bool fast_math_modes)
{
    const Module *module = &library->module;
    for (Instruction each = module_first(module); each.count && each.opcode != SpvOpFunction;
         each = module_next(module, each)) {
        Section section = section_of(each.opcode);
        uint32_t target = word_of(each, 1);
        if ((section != SECTION_NAMES && section != SECTION_DECORATIONS) || !new_id_of(library, target) ||
            module_definition(module, target).opcode == SpvOpSpecConstant)
            continue;
        if (fast_math_modes && each.opcode == SpvOpDecorate && each.words[2] == SpvDecorationNoContraction)
            writer_emit(library->writer, section, SpvOpDecorate,
                        OPERANDS(library->new_ids[target], SpvDecorationFPFastMathMode, 0));
        else
            writer_copy(library->writer, section, renumber(library, each));
    }
}

void library_link(Library *library, LinkOptions options)
{
    link_functions(library, link_globals(library, options));
    link_annotations(library, options.fast_math_modes);
}
