#include "cuda/kernels.hpp"
#include "own_models.hpp"

namespace shoal::cuda {

const Launcher& neuron_launcher() { return LauncherFor<UsersOwn<testing::Neuron>>::get(); }

}  // namespace shoal::cuda
