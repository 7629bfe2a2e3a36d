# What `coppice run` shows the loader, in a folder where it would not look by itself: see layer_order.c.
configure_file(input: 'settings.json.in', output: 'vk_loader_settings.json',
  configuration: {'version': meson.project_version()},
  install_dir: get_option('datadir') / 'coppice/vulkan/loader_settings.d')
