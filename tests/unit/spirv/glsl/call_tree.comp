// Two queries in turn. TOP names a function, from which 2^level paths of calls reach one of them.
#version 460
#extension GL_EXT_ray_query : require

layout(binding = 0) uniform accelerationStructureEXT tlas;

#define TRACE                                                               \
    rayQueryEXT query;                                                      \
    rayQueryInitializeEXT(query, tlas, 0, 255, vec3(0), 0, vec3(1), 1);     \
    rayQueryProceedEXT(query);
#define FOUR_LEVELS(name, callee)               \
    void name##1() { callee(); callee(); }      \
    void name##2() { name##1(); name##1(); }    \
    void name##3() { name##2(); name##2(); }    \
    void name() { name##3(); name##3(); }

void level0() { TRACE }
FOUR_LEVELS(level4, level0)
FOUR_LEVELS(level8, level4)
FOUR_LEVELS(level12, level8)
FOUR_LEVELS(level16, level12)
FOUR_LEVELS(level20, level16)
FOUR_LEVELS(level24, level20)
FOUR_LEVELS(level28, level24)

void main()
{
    TOP();
    TRACE
}
