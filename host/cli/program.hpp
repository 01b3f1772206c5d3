// The whole command-line program, for shoal's main() and for that of a user's model.
#pragma once

namespace shoal {
struct OwnModel;
}

namespace shoal::cli {

// Returns the exit status. `own` may be null.
int run_program(int argc, char** argv, const OwnModel* own);

}  // namespace shoal::cli
