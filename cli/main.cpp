// The entry point.
#include "cli/command.hpp"

int main(int argc, char** argv) { return contend::cli::run_command_line({argv + 1, argv + argc}); }
