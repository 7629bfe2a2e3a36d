/* The current device's instance: its layers, and the messages that they send. */
#ifndef CONFORMANCE_INSTANCE_H
#define CONFORMANCE_INSTANCE_H

#include "test.h"

/* For device_open and device_close. */
void instance_open(void);
void instance_close(void);

/* For the few tests that the validation layer would reject before they reach ours. */
bool validation_is_above(void);
bool validation_is_beneath(void);
/* False if validation is on, and older than this VK_HEADER_VERSION. */
bool validation_knows(uint32_t header_version);

/* Counts the layer's warnings and errors from now on. */
const uint32_t *count_error_lines(void);

/* Where the layer's latest warning or error will be, until the test ends. */
const char *save_latest_message(void);
/* The same for the chain of an instance: the message goes to pUserData. */
VkDebugUtilsMessengerCreateInfoEXT message_saver(void);

/* An error that is counted here fails the test when it ends. */
void device_add_error(void);
uint32_t device_take_errors(void);

#endif
