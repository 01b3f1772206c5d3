// This must not compile: the loss lacks SHOAL_FUNCTION.
#include "cuda/kernels.hpp"
#include "custom_models.hpp"

namespace shoal::cuda {

struct Unmarked : testing::CustomLogistic {
  static float loss(Weights w, Features x, float y) { return y * dot(w, x); }
};

const Launcher& unmarked_launcher() { return LauncherFor<CustomOnly<Unmarked>>::get(); }

}  // namespace shoal::cuda
