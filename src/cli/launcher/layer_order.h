/* Puts the layer beneath the other layers of a program, as far as the loader allows, and enables none of
 * them. Beneath ours, a validation layer would not see the program's ray tracing calls. */
#ifndef COPPICE_CLI_LAUNCHER_LAYER_ORDER_H
#define COPPICE_CLI_LAUNCHER_LAYER_ORDER_H

/* For the programs that this process starts. */
void layer_order_enable_last(void);

#endif
