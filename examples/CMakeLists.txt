cmake_minimum_required(VERSION 3.21)
project(coppice_examples C)
set(CMAKE_C_STANDARD 11)

find_package(Vulkan REQUIRED)
find_package(coppice 0.1 REQUIRED COMPONENTS command)
find_program(GLSLANG glslangValidator REQUIRED)

add_library(scene STATIC scene.c setup.c)
target_link_libraries(scene PUBLIC coppice::coppice Vulkan::Vulkan)

# Ordinary ray queries: compile them with any compiler, and lower the result.
add_custom_command(OUTPUT ray_query.spv DEPENDS ray_query.comp coppice::command VERBATIM
  COMMAND "${GLSLANG}" --quiet --target-env vulkan1.2 -o compiled.spv "${PROJECT_SOURCE_DIR}/ray_query.comp"
  COMMAND coppice::command lower compiled.spv -o ray_query.spv)
add_executable(ray_query ray_query.c ray_query.spv)
target_link_libraries(ray_query PRIVATE scene)

# Or include the traversal in GLSL.
add_custom_command(OUTPUT trace_comp.h DEPENDS trace.comp VERBATIM
  COMMAND "${GLSLANG}" --quiet --target-env vulkan1.2 --variable-name trace_comp -o trace_comp.h
    "-I$<TARGET_PROPERTY:coppice::glsl,INTERFACE_INCLUDE_DIRECTORIES>" "${PROJECT_SOURCE_DIR}/trace.comp")
add_executable(trace trace.c trace_comp.h)
target_include_directories(trace PRIVATE "${PROJECT_BINARY_DIR}")
target_link_libraries(trace PRIVATE scene)
