/* A value that is the same in all lanes of one shader or branch need not be so beside those of another. */
#ifndef COPPICE_SPIRV_UNIFORMITY_H
#define COPPICE_SPIRV_UNIFORMITY_H

#include "spirv/ir/annotations.h"

/* Whether a shader with this capability can tell which lanes run beside it. */
static inline bool is_subgroup_capability(uint32_t capability)
{
    return (capability >= SpvCapabilityGroupNonUniform && capability <= SpvCapabilityGroupNonUniformQuad) ||
           capability == SpvCapabilityGroups || capability == SpvCapabilitySubgroupBallotKHR ||
           capability == SpvCapabilitySubgroupVoteKHR ||
           capability == SpvCapabilityGroupNonUniformRotateKHR ||
           capability == SpvCapabilityGroupNonUniformPartitionedNV;
}

/* Whether it is an access chain that chooses a descriptor by an index that is neither constant nor
 * NonUniform. */
bool indexes_descriptors_uniformly(const Module *module, const DecorationIndex *decorations,
                                   const Instruction *chain);
/* Whether it is such a chain, or works on a descriptor that one may have chosen, however long before. */
bool uses_uniform_descriptor(const Module *module, const DecorationIndex *decorations,
                             const Instruction *instruction);

#endif
