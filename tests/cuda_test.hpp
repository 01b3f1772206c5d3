// What the tests of the CUDA back end share.
#pragma once

#include <cstdlib>
#include <string>
#include <vector>

#include "cuda/cuda_backend.hpp"
#include "engine/agreement.hpp"
#include "engine/simulate.hpp"
#include "shoal/backend/bytes.hpp"
#include "shoal/errors.hpp"
#include "support.hpp"

namespace shoal::testing {

class CudaTest : public ::testing::Test {
 protected:
  void SetUp() override {
    try {
      gpu_ = cuda::open_backend();
    } catch (const SystemError& error) {
      if (std::getenv("SHOAL_DEVICE") != nullptr) throw;  // the GPU check must not pass by skipping
      GTEST_SKIP() << error.what();
    }
  }

  static void expect_agreement(const Backend& backend, const Problem& problem,
                               std::uint64_t chains) {
    EXPECT_EQ(find_mismatch(backend, *cpu_backend(), problem, chains).value_or(""), "");
  }

  // More than one block, with the last one partly empty.
  static std::uint64_t chains_for(std::uint32_t dimension) { return dimension <= 32 ? 139 : 5; }

  [[nodiscard]] const Backend& gpu() const { return *gpu_; }

 private:
  std::unique_ptr<Backend> gpu_;
};

// Some chains, with room for all their samples.
class KeptChains {
 public:
  KeptChains(const Problem& problem, std::uint64_t chains)
      : chains_(chains),
        time_stride_(chains * problem.dimension),
        samples_(time_stride_ * problem.times()) {}

  [[nodiscard]] Block block(std::string_view snapshot = {}) {
    return {7, chains_, samples_.data(), time_stride_, snapshot};
  }

  [[nodiscard]] std::string bits_with(const Tally& tally) const { return encode(tally, samples_); }

 private:
  std::uint64_t chains_;
  std::size_t time_stride_;
  std::vector<float> samples_;
};

inline std::string bits_of(const Backend& backend, const Problem& problem, std::uint64_t chains) {
  KeptChains kept(problem, chains);
  return kept.bits_with(simulate(backend, problem, kept.block()));
}

// The least memory that is not refused, to a hundredth. It makes each unit a wave.
inline double least_memory(const Problem& problem, cuda::Limits limits) {
  for (double bytes = 1e8;; bytes *= 0.99) {
    limits.most_bytes = bytes * 0.99;
    try {
      static_cast<void>(cuda::open_backend(limits)->workers(problem));
    } catch (const InputError&) {
      return bytes;
    }
  }
}

}  // namespace shoal::testing
