// The calls of cuBLAS and of CUDA's graphs, which the emulator replaces.
#include <gtest/gtest.h>

#if __has_include(<cublas_v2.h>)
#include <cublas_v2.h>
#endif

#include <cstdlib>
#include <type_traits>

#include "cublas.hpp"
#include "cuda/device_memory.hpp"
#include "graph.hpp"

namespace shoal::cuda {

struct CountingKernel {
  std::uint32_t* count;
  SHOAL_INLINE void operator()(const Thread& /*thread*/) const { atomic_add(count, 1); }
};

namespace {

#ifdef CUBLAS_VER_MAJOR
// A handle is a pointer, and an enumeration an int.
template <class Type>
using Plain = std::conditional_t<
    std::is_enum_v<Type> && sizeof(Type) == sizeof(int), int,
    std::conditional_t<std::is_same_v<Type, cublasHandle_t>, void*,
                       std::conditional_t<std::is_same_v<Type, cublasHandle_t*>, void**, Type>>>;

template <class Result, class... Arguments>
auto plain(Result (*)(Arguments...)) -> Plain<Result> (*)(Plain<Arguments>...);

#define SHOAL_EXPECT_DECLARED(ours, theirs) \
  EXPECT_TRUE((std::is_same_v<decltype(CublasFunctions::ours), decltype(plain(theirs))>))

TEST(Cublas, IsDeclaredAsNvidiaDeclaresItAndLoads) {
  SHOAL_EXPECT_DECLARED(create, cublasCreate_v2);
  SHOAL_EXPECT_DECLARED(destroy, cublasDestroy_v2);
  SHOAL_EXPECT_DECLARED(set_stream, cublasSetStream_v2);
  SHOAL_EXPECT_DECLARED(set_workspace, cublasSetWorkspace_v2);
  SHOAL_EXPECT_DECLARED(set_math_mode, cublasSetMathMode);
  SHOAL_EXPECT_DECLARED(gemm, cublasSgemmStridedBatched);
  SHOAL_EXPECT_DECLARED(status_text, cublasGetStatusString);
  EXPECT_EQ(CublasFunctions::kExactMath, CUBLAS_PEDANTIC_MATH);
  EXPECT_EQ(CublasFunctions::kTf32Math, CUBLAS_TF32_TENSOR_OP_MATH);
  EXPECT_EQ(CublasFunctions::kPlain, CUBLAS_OP_N);
  EXPECT_EQ(CublasFunctions::kTransposed, CUBLAS_OP_T);
  const auto loaded = CublasFunctions::load();
  if (!loaded) GTEST_SKIP() << "cuBLAS is not on the library path";
  EXPECT_STREQ(loaded->status_text(CUBLAS_STATUS_SUCCESS), "success");
  setenv("NVIDIA_TF32_OVERRIDE", "1", 1);
  EXPECT_FALSE(CublasFunctions::load().has_value());
  unsetenv("NVIDIA_TF32_OVERRIDE");
}
#endif

// A recording that fails only slows a run, so nothing else would show it.
TEST(Graph, HoldsKernelsAndProductsAndRunsThemOnlyWhenItIsLaunched) {
  try {
    count_devices();
  } catch (const SystemError& error) {
    GTEST_SKIP() << error.what();
  }
  choose_device(0);
  auto count = zeros<std::uint32_t>(0, 1);
  auto workspace = zeros<char>(0, Cublas::kWorkspaceBytes);
  DeviceVector<float> numbers(2, 3.0F, OnGpu<float>(0));
  std::optional<Cublas> blas;
  if (Cublas::is_there()) blas.emplace(raw(workspace));
  const auto launches = [&] {
    launch(CountingKernel{raw(count)}, 1, 0);
    const Factor three{raw(numbers), 1};
    if (blas) blas->launch(Gemm::of({three, three, raw(numbers) + 1, 1, 1, 1, 1, true}, {}, false));
  };
  launches();
  const auto graph = Graph::record(launches);
  ASSERT_TRUE(graph.has_value());
  graph->launch();
  graph->launch();
  EXPECT_EQ(download(raw(count), 1)[0], 3 * kBlockThreads);
  EXPECT_EQ(download(raw(numbers), 2)[1], blas ? 30 : 3);
}

}  // namespace
}  // namespace shoal::cuda
