/* Each subcommand takes the arguments from its own name on, and returns the exit status. */
#ifndef COPPICE_CLI_LAUNCHER_SUBCOMMANDS_H
#define COPPICE_CLI_LAUNCHER_SUBCOMMANDS_H

int command_info(int argc, char **argv);
int command_inspect(int argc, char **argv);
int command_lower(int argc, char **argv);
int command_metakernel(int argc, char **argv);
int command_run(int argc, char **argv);
int command_install(int argc, char **argv);
int command_uninstall(int argc, char **argv);

/* These two replace the launcher by the programs coppice-bench and coppice-render, or fail. */
int command_bench(int argc, char **argv);
int command_render(int argc, char **argv);

#endif
