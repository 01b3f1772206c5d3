#include "cuda/kernels.hpp"

namespace shoal::cuda {

const Launcher& network_launcher() { return LauncherFor<Catalogued<Family::kLayered>>::get(); }

}  // namespace shoal::cuda
