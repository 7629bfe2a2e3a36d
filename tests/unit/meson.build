subdir('os')
subdir('metakernel')
subdir('spirv')
subdir('layer')
