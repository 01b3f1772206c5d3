#include "cli/program.hpp"

int main(int argc, char** argv) { return shoal::cli::run_program(argc, argv, nullptr); }
