// A point covers one pixel of its quad, so the other three run as helper invocations.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "stage.glsl"

void main()
{
    if (traces)
        trace(scene, index_at(gl_FragCoord.xy));
}
