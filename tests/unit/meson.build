subdir('metakernel')
subdir('spirv')
subdir('layer')
subdir('accel')
