// An external model that a Python function computes. Arrays pass both ways by DLPack.
#include "binding.hpp"

namespace shoal::python {
namespace {

using Floats = nb::ndarray<const float, nb::c_contig>;

template <class Cell>
nb::object lent(const Cell* first, std::initializer_list<std::size_t> shape, int gpu) {
  if (first == nullptr) return nb::none();
  const int device = gpu < 0 ? nb::device::cpu::value : nb::device::cuda::value;
  // The frameworks refuse read-only arrays.
  return nb::cast(nb::ndarray<nb::array_api, Cell>(const_cast<Cell*>(first), shape, nb::handle(),
                                                   {}, nb::dtype<Cell>(), device, std::max(gpu, 0)),
                  nb::rv_policy::reference);
}

class PythonModel final : public ExternalModel {
 public:
  PythonModel(Description description, nb::callable function)
      : description_(std::move(description)), function_(std::move(function)) {}
  PythonModel(const PythonModel&) = delete;
  PythonModel& operator=(const PythonModel&) = delete;

  ~PythonModel() override {
    const nb::gil_scoped_acquire gil;
    function_.reset();
  }

  [[nodiscard]] const Description& description() const override { return description_; }

  // The function returns None if it has failed, and keeps its exception for the caller.
  [[nodiscard]] ModelAnswer answer(const ModelQuestion& question) const override {
    using Wanted = ModelQuestion::Wanted;
    const nb::gil_scoped_acquire gil;
    const int gpu = question.gpu;
    const std::size_t chains = question.chains;
    const std::size_t dimension = description_.prior_std.size();
    const nb::object reply = function_(
        static_cast<int>(question.wanted), lent(question.weights, {chains, dimension}, gpu),
        lent(question.features, {question.table_rows, question.stride}, gpu),
        lent(question.targets, {question.table_rows}, gpu),
        lent(reinterpret_cast<const std::int32_t*>(question.listed), {chains, question.listed_rows},
             gpu),
        question.width, question.loss_bound, question.cap, question.cap_slope, question.may_round);
    if (reply.is_none()) throw Interrupted();

    const auto held =
        std::make_shared<std::pair<Floats, Floats>>(nb::cast<std::pair<Floats, Floats>>(reply));
    const auto& [first, second] = *held;
    const auto require = [&](const Floats& array, std::size_t size) {
      if (array.size() == size && size > 0 &&
          (array.device_type() == nb::device::cuda::value) == (gpu >= 0)) {
        return array.data();
      }
      throw SystemError("the model's answer has the wrong size or is on another device",
                        "Report this");
    };
    if (question.wanted == Wanted::kGradients) {
      return {.gradients = require(first, chains * dimension),
              .losses = require(second, chains),
              .owner = held};
    }
    if (question.wanted == Wanted::kScores) {
      return {.losses = require(first, chains), .risks = require(second, chains), .owner = held};
    }
    const std::size_t each = first.size() / question.table_rows;
    return {.risks = require(second, question.table_rows),
            .outputs = require(first, each * question.table_rows),
            .outputs_of_row = each,
            .owner = held};
  }

 private:
  Description description_;
  nb::callable function_;
};

using HostFloats = nb::ndarray<const float, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

void set_model(Options& options, const std::string& name, int risk, const HostFloats& prior_std,
               const HostFloats& centre, bool has_given_values, const nb::callable& function) {
  const auto copy = [](const HostFloats& array) {
    return std::vector(array.data(), array.data() + array.size());
  };
  options.set_model(std::make_shared<const PythonModel>(
      ExternalModel::Description{name, static_cast<ExternalModel::Risk>(risk), copy(prior_std),
                                 copy(centre), has_given_values},
      function));
}

}  // namespace

void bind_model(nb::class_<Options>& options) { options.def("set_model", set_model); }

}  // namespace shoal::python
