// The whole command-line program, for shoal's main() and for that of a user's model.
#pragma once

namespace shoal {
struct CustomModel;
}

namespace shoal::cli {

// Returns the exit status. `custom` may be null.
int run_program(int argc, char** argv, const CustomModel* custom);

}  // namespace shoal::cli
