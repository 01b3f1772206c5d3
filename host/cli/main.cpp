#include "shoal/program.hpp"

int main(int argc, char** argv) { return shoal::run_program(argc, argv, nullptr); }
