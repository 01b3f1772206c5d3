// A network's gradient as OpenBLAS would make it on one core, to set beside chains.cpp's. It is
// charged for the five products alone: no rows are gathered, and no loss or activation is taken.
#include <benchmark/benchmark.h>
#include <cblas.h>

#include <algorithm>
#include <cstddef>

#include "parts/workload_plan.hpp"

namespace shoal {
namespace {

// Items are chain-steps. The argument is the rows that go through all layers together.
void openblas(benchmark::State& state, const Workload& workload) {
  openblas_set_num_threads(1);
  const auto rows = static_cast<int>(workload.batch == kAllRows ? workload.rows : workload.batch);
  const int tile = std::min(rows, static_cast<int>(state.range(0)));
  const auto inputs = static_cast<int>(workload.features + 1);
  const auto hidden = static_cast<int>(workload.hidden);
  const auto classes = static_cast<int>(workload.classes);
  const auto matrix = [](std::size_t height, std::size_t width) {
    return AlignedVector<float>(height * width, 0.01F);
  };
  const auto table = matrix(rows, inputs);
  const auto first = matrix(inputs, hidden);
  const auto second = matrix(hidden, classes);
  auto outputs = matrix(tile, hidden);
  auto passed = outputs;
  auto scores = matrix(tile, classes);
  auto first_gradient = first;
  auto second_gradient = second;
  while (state.KeepRunning()) {
    for (int done = 0; done < rows; done += tile) {
      const int count = std::min(tile, rows - done);
      const float* features = &table[static_cast<std::size_t>(done) * inputs];
      const float kept = done > 0 ? 1 : 0;
      cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, count, hidden, inputs, 1, features,
                  inputs, first.data(), hidden, 0, outputs.data(), hidden);
      cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, count, classes, hidden, 1,
                  outputs.data(), hidden, second.data(), classes, 0, scores.data(), classes);
      cblas_sgemm(CblasRowMajor, CblasTrans, CblasNoTrans, hidden, classes, count, 1,
                  outputs.data(), hidden, scores.data(), classes, kept, second_gradient.data(),
                  classes);
      cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasTrans, count, hidden, classes, 1, scores.data(),
                  classes, second.data(), classes, 0, passed.data(), hidden);
      cblas_sgemm(CblasRowMajor, CblasTrans, CblasNoTrans, inputs, hidden, count, 1, features,
                  inputs, passed.data(), hidden, kept, first_gradient.data(), hidden);
    }
  }
  state.SetItemsProcessed(state.iterations());
  state.SetLabel(openblas_get_corename());
}
BENCHMARK_CAPTURE(openblas, mlp, kMlp)->Arg(32);
BENCHMARK_CAPTURE(openblas, network, kNetwork)->RangeMultiplier(4)->Range(64, 4096);
BENCHMARK_CAPTURE(openblas, wide, kWide)->Arg(64)->Arg(256);

}  // namespace
}  // namespace shoal
