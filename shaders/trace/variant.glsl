#ifndef BYTES
#define BYTES 0
#endif
#ifndef COMPARE
#define COMPARE 0
#endif
#ifndef LOOP
#define LOOP 0
#endif
#ifndef HALF
#define HALF 0
#endif
#ifndef COLD
#define COLD 1
#endif
#ifndef NEAR
#define NEAR 0
#endif
