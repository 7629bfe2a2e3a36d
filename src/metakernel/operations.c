#include "metakernel/operations.h"

uint64_t grl_apply(uint32_t operation, uint64_t left, uint64_t right)
{
    switch (operation) {
    case GRL_ADD:
        return left + right;
    case GRL_SUBTRACT:
        return left - right;
    case GRL_MULTIPLY:
        return left * right;
    case GRL_DIVIDE:
        return right ? left / right : 0;
    case GRL_REMAINDER:
        return right ? left % right : 0;
    case GRL_CEIL_DIV:
        return right ? left / right + (left % right != 0) : 0;
    case GRL_SHIFT_LEFT:
        return right < 64 ? left << right : 0;
    case GRL_SHIFT_RIGHT:
        return right < 64 ? left >> right : 0;
    case GRL_AND:
        return left & right;
    case GRL_OR:
        return left | right;
    case GRL_XOR:
        return left ^ right;
    case GRL_EQUAL:
        return left == right;
    case GRL_NOT_EQUAL:
        return left != right;
    case GRL_LESS:
        return left < right;
    case GRL_LESS_EQUAL:
        return left <= right;
    case GRL_GREATER:
        return left > right;
    case GRL_GREATER_EQUAL:
        return left >= right;
    case GRL_MIN:
        return left < right ? left : right;
    case GRL_MAX:
        return left > right ? left : right;
    default:
        return 0;
    }
}
