#include "cublas.hpp"

#include <cblas.h>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <stdexcept>
#include <vector>

#include "machine.hpp"

namespace shoal::cuda {
namespace {

// A copy, which the sanitizers see being made. TF32 has ten bits of fraction, and the rest are cut
// off here, which is the worse of the ways that a GPU may take.
std::vector<float> read_operand(const Gemm& gemm, const Gemm::Operand& operand, int index, int rows,
                                int columns) {
  if (operand.transposed) std::swap(rows, columns);
  if (operand.leading < rows) throw std::logic_error("emulator: cuBLAS would refuse this stride");
  const std::uint32_t kept = gemm.tensor_cores ? 0xFFFFE000U : 0xFFFFFFFFU;
  std::vector<float> copy(static_cast<std::size_t>(operand.leading) * columns);
  for (std::int64_t column = 0; column < columns; ++column) {
    for (std::int64_t i = column * operand.leading; i < column * operand.leading + rows; ++i) {
      const float value = operand.values[index * operand.stride + i];
      copy[i] = std::bit_cast<float>(std::bit_cast<std::uint32_t>(value) & kept);
    }
  }
  return copy;
}

void multiply_on_host(const Gemm& gemm) {
  emulator::count(gemm.tensor_cores ? &emulator::Usage::rounded_products
                                    : &emulator::Usage::exact_products);
  const std::int64_t extent = std::int64_t{gemm.c_leading} * (gemm.n - 1) + gemm.m;
  if (gemm.c_leading < gemm.m || (gemm.count > 1 && gemm.c_stride < extent)) {
    throw std::logic_error("emulator: the results of a batch overlap");
  }
  const auto operation = [](const Gemm::Operand& operand) {
    return operand.transposed ? CblasTrans : CblasNoTrans;
  };
  for (int index = 0; index < gemm.count; ++index) {
    const auto a = read_operand(gemm, gemm.a, index, gemm.m, gemm.k);
    const auto b = read_operand(gemm, gemm.b, index, gemm.k, gemm.n);
    float* result = gemm.c + index * gemm.c_stride;
    std::vector<float> c(result, result + extent);
    cblas_sgemm(CblasColMajor, operation(gemm.a), operation(gemm.b), gemm.m, gemm.n, gemm.k, 1,
                a.data(), gemm.a.leading, b.data(), gemm.b.leading, gemm.beta, c.data(),
                gemm.c_leading);
    std::ranges::copy(c, result);
  }
}

}  // namespace

bool Cublas::is_there() { return emulator::chosen_card().has_cublas; }

// NOLINTNEXTLINE(readability-convert-member-functions-to-static): the real one has a handle
void Cublas::launch(const Gemm& gemm) const {
  emulator::run_or_record([gemm] { multiply_on_host(gemm); });
}

}  // namespace shoal::cuda
