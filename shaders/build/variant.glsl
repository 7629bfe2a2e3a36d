#ifndef RADIUS
#define RADIUS 8
#endif
#ifndef GREEDY
#define GREEDY 0
#endif
#ifndef FENCE
#define FENCE 0
#endif
#ifndef ORDER
#define ORDER 1
#endif
#ifndef PACK
#define PACK 1
#endif
