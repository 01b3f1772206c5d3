#include "cuda/kernels.hpp"

namespace shoal::cuda {

const Launcher& score_launcher() { return LauncherFor<Catalogued<Family::kScore>>::get(); }

}  // namespace shoal::cuda
