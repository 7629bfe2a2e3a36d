/* To the driver, a TLAS descriptor is a storage buffer: the TLAS's own header, or memory like it. */
#ifndef COPPICE_TLAS_DESCRIPTOR_H
#define COPPICE_TLAS_DESCRIPTOR_H

/* Shaders read only the TLAS's address from it, which is in the header's last two reserved words. */
#define TLAS_DESCRIPTOR_ADDRESS_OFFSET 56u
#define TLAS_DESCRIPTOR_RANGE 64u

#endif
