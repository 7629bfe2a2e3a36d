#ifndef BYTES
#define BYTES 1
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
