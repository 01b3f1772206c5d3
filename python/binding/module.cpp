// The library's calls. Each lets go of the GIL, and none calls back into Python but for a model.
#include <nanobind/stl/map.h>

#include <algorithm>
#include <atomic>

#include "binding.hpp"
#include "shoal/program.hpp"

namespace shoal::python {
namespace {

// Where a call leaves its progress and its text, for another thread to read.
struct Watch {
  std::atomic<Stage> stage = Stage::kRun;
  std::atomic<double> share = 0;
  std::atomic<bool> cancelled = false;
  std::string summary;  // once the call has ended

  // Returns call(options, on_progress).
  template <class Call>
  auto over(Options options, const Call& call) {
    options.set_on_message([this](Topic topic, const std::string& text) {
      if (topic == Topic::kSummary) summary += text;
    });
    const nb::gil_scoped_release released;
    return call(options, [this](Stage now, double done) {
      stage = now;
      share = done;
      return !cancelled;
    });
  }
};

// File names and cells need not be UTF-8.
nb::str text_of(const std::string& bytes) {
  return nb::steal<nb::str>(PyUnicode_DecodeUTF8(bytes.data(), std::ssize(bytes), "replace"));
}

nb::object array_of(const std::vector<double>& values, const std::vector<std::size_t>& shape) {
  return nb::ndarray<nb::numpy, const double>(values.data(), shape.size(), shape.data())
      .cast(nb::rv_policy::copy);
}

nb::tuple predictions(const std::filesystem::path& folder, const Options& options) {
  const Predictions made = [&] {
    const nb::gil_scoped_release released;
    return predict(folder, options);
  }();
  std::vector<double> drawn(made.rows.size());
  std::ranges::transform(made.rows, drawn.begin(), &Prediction::drawn);
  nb::list findings;
  for (const auto& [kind, text] : made.findings)
    findings.append(nb::make_tuple(kind, text_of(text)));
  return nb::make_tuple(array_of(drawn, {drawn.size()}),
                        array_of(made.probabilities, {drawn.size(), made.classes.size()}),
                        findings);
}

nb::tuple flow(const Options& options, Watch& watch) {
  const FlowOutcome found = watch.over(options, solve_flow);
  nb::dict densities;
  for (const NamedArray& array : found.densities)
    densities[array.name.c_str()] = array_of(array.values, array.shape);
  return nb::make_tuple(found.times, found.curves, densities, found.warnings);
}

// An outcome, or the folder of a sweep, or None.
nb::object resumed(const std::filesystem::path& folder, const Options& options, Watch& watch) {
  const Resumed finished =
      watch.over(options, [&](const Options& own, const OnProgress& on_progress) {
        return resume(folder, own, on_progress);
      });
  if (const auto* one = std::get_if<Outcome>(&finished)) return nb::cast(*one, nb::rv_policy::copy);
  const auto* swept = std::get_if<SweepOutcome>(&finished);
  return swept == nullptr ? nb::none() : nb::cast(swept->folder);
}

int command(const std::vector<nb::bytes>& words) {
  std::vector<std::string> held(words.size());
  std::vector<char*> pointers(words.size() + 1);
  for (std::size_t i = 0; i < words.size(); ++i)
    pointers[i] = held[i].assign(words[i].c_str()).data();
  return run_program(static_cast<int>(held.size()), pointers.data(), nullptr);
}

auto schema(const std::string& name) {
  std::vector<std::tuple<std::string, std::string, std::string>> rows;
  for (const auto& option : program::options_for(name))
    rows.emplace_back(option.name, option.form, option.help);
  return rows;
}

template <class Failure>
void bind_failure(nb::module_& module, const char* name, nb::handle base) {
  const nb::object type =
      nb::steal(PyErr_NewException((std::string("shoal.") + name).c_str(), base.ptr(), nullptr));
  module.attr(name) = type;
  nb::register_exception_translator(
      [](const std::exception_ptr& thrown, void* own) {
        try {
          std::rethrow_exception(thrown);
        } catch (const Failure& failure) {
          PyErr_SetObject(static_cast<PyObject*>(own), text_of(failure.what()).ptr());
        }
      },
      type.ptr());
}

}  // namespace
}  // namespace shoal::python

NB_MODULE(_core, module) {  // NOLINT(performance-unnecessary-value-param)
  using namespace shoal;
  using namespace shoal::python;
  using Released = nb::call_guard<nb::gil_scoped_release>;
  nb::set_leak_warnings(false);  // a notebook's outcomes live until the end
  bind_failure<InputError>(module, "InputError", PyExc_ValueError);
  bind_failure<SystemError>(module, "SystemFailure", PyExc_OSError);
  bind_failure<Interrupted>(module, "Interrupted", PyExc_RuntimeError);

  nb::class_<Options> options(module, "Options");
  options.def(nb::init<>())
      .def("set", [](Options& all, const std::string& name,
                     const std::string& value) { all.set(name, value); })
      .def("set_file", [](Options& all, const std::filesystem::path& file) { all.set_file(file); });
  bind_tables(options);
  bind_model(options);

  nb::class_<Watch>(module, "Watch")
      .def(nb::init<>())
      .def("progress",
           [](const Watch& watch) {
             return std::pair(static_cast<int>(watch.stage.load()), watch.share.load());
           })
      .def("summary", [](const Watch& watch) { return text_of(watch.summary); })
      .def("cancel", [](Watch& watch) { watch.cancelled = true; });
  nb::class_<Outcome>(module, "Outcome").def("save", &Outcome::save, Released());

  module.def("run", [](const Options& all, Watch& watch) { return watch.over(all, run); })
      .def("certify", [](const Options& all, Watch& watch) { return watch.over(all, certify); })
      .def("sweep", [](const Options& all, Watch& watch) { return watch.over(all, sweep).folder; })
      .def("flow", flow)
      .def("resume", resumed)
      .def("predict", predictions)
      .def("report", report, Released())
      .def("headline",
           [](const std::filesystem::path& folder) { return text_of(headline(folder)); })
      .def("copy_run", copy_run, Released())
      .def("schema", schema)
      .def("version", program::version_line)
      .def("command", command);
}
