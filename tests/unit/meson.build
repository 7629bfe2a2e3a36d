subdir('metakernel')
subdir('spirv')
subdir('layer')
