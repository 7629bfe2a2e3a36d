// glslang's HLSL has no rays or payloads, but it does compile for a ray stage.
#ifdef SHADE_RMISS
[[vk::binding(3)]] RWBuffer<uint> texels;
[[vk::push_constant]] cbuffer Constants { uint4 constants; };
static uint total = 5;

void add(inout uint sum, uint value) { sum += value; }

void Shade()
{
    [unroll] for (uint i = 0; i < 4; i++)
        add(total, constants[i]);
    texels[1] = total;
}
#endif
