#include "cuda/kernels.hpp"
#include "custom_models.hpp"

namespace shoal::cuda {

const Launcher& neuron_launcher() { return LauncherFor<CustomOnly<testing::Neuron>>::get(); }

}  // namespace shoal::cuda
