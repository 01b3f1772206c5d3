// cuBLAS, which is loaded when it is first needed: it is many times the size of shoal, and a driver
// does not bring it. tests/emulator/cublas.hpp takes this file's place on the host.
#pragma once

#include <dlfcn.h>

#include <cstddef>
#include <cstdlib>
#include <mutex>
#include <optional>
#include <string>

#include "cuda/gemm.hpp"
#include "platform.hpp"

namespace shoal::cuda {

// Declared here, since a toolkit may lack cuBLAS's headers too. Its enumerations are ints.
struct CublasFunctions {
  static constexpr int kExactMath = 2;  // pedantic: no setting of cuBLAS's own may emulate it
  static constexpr int kTf32Math = 3;
  static constexpr int kPlain = 0;
  static constexpr int kTransposed = 1;
  using Stride = long long;  // NOLINT(google-runtime-int)

  int (*create)(void** handle);
  int (*destroy)(void* handle);
  int (*set_stream)(void* handle, cudaStream_t stream);
  int (*set_workspace)(void* handle, void* workspace, std::size_t bytes);
  int (*set_math_mode)(void* handle, int mode);
  int (*gemm)(void* handle, int a_operation, int b_operation, int m, int n, int k,
              const float* alpha, const float* a, int a_leading, Stride a_stride, const float* b,
              int b_leading, Stride b_stride, const float* beta, float* c, int c_leading,
              Stride c_stride, int count);
  const char* (*status_text)(int status);

  // The toolkit's own major version, or the file that SHOAL_CUBLAS names.
  static std::optional<CublasFunctions> load() {
    // This could force TF32 on the products that a certificate rests on.
    const char* forced = std::getenv("NVIDIA_TF32_OVERRIDE");
    if (forced != nullptr && std::string(forced) != "0") return std::nullopt;
    const char* named = std::getenv("SHOAL_CUBLAS");
    const std::string file =
        named != nullptr ? named : "libcublas.so." + std::to_string(CUDART_VERSION / 1000);
    void* library = dlopen(file.c_str(), RTLD_LAZY | RTLD_LOCAL);
    CublasFunctions all{};
    const auto find = [&](auto*& function, const char* name) {
      function = reinterpret_cast<decltype(+function)>(dlsym(library, name));
      return function != nullptr;
    };
    const bool whole = library != nullptr && find(all.create, "cublasCreate_v2") &&
                       find(all.destroy, "cublasDestroy_v2") &&
                       find(all.set_stream, "cublasSetStream_v2") &&
                       find(all.set_workspace, "cublasSetWorkspace_v2") &&
                       find(all.set_math_mode, "cublasSetMathMode") &&
                       find(all.gemm, "cublasSgemmStridedBatched") &&
                       find(all.status_text, "cublasGetStatusString");
    return whole ? std::optional(all) : std::nullopt;
  }
};

// A handle on the chosen device, for one thread.
class Cublas {
 public:
  // What NVIDIA advises for sm_90. With its own, a handle repeats its bits beside other streams,
  // and allocates nothing in a graph.
  static constexpr std::size_t kWorkspaceBytes = std::size_t{32} << 20U;

  static bool is_there() { return functions().has_value(); }

  explicit Cublas(void* workspace) : workspace_(workspace) {
    const std::scoped_lock lock(recording_mutex);
    require(functions()->create(&handle_));
  }
  Cublas(const Cublas&) = delete;
  Cublas& operator=(const Cublas&) = delete;
  ~Cublas() {
    const std::scoped_lock lock(recording_mutex);  // it waits for the whole device
    functions()->destroy(handle_);
  }

  void launch(const Gemm& gemm) const {
    const CublasFunctions& blas = *functions();
    const auto operation = [&](const Gemm::Operand& operand) {
      return operand.transposed ? CublasFunctions::kTransposed : CublasFunctions::kPlain;
    };
    const float alpha = 1;
    require(blas.set_stream(handle_, own_stream));  // which also forgets the workspace
    require(blas.set_workspace(handle_, workspace_, kWorkspaceBytes));
    require(blas.set_math_mode(
        handle_, gemm.tensor_cores ? CublasFunctions::kTf32Math : CublasFunctions::kExactMath));
    require(blas.gemm(handle_, operation(gemm.a), operation(gemm.b), gemm.m, gemm.n, gemm.k, &alpha,
                      gemm.a.values, gemm.a.leading, gemm.a.stride, gemm.b.values, gemm.b.leading,
                      gemm.b.stride, &gemm.beta, gemm.c, gemm.c_leading, gemm.c_stride,
                      gemm.count));
  }

 private:
  static const std::optional<CublasFunctions>& functions() {
    static const auto loaded = CublasFunctions::load();
    return loaded;
  }

  static void require(int status) {
    if (status == 0) return;
    throw SystemError(std::string("cuBLAS failed: ") + functions()->status_text(status),
                      "Set SHOAL_CUBLAS=none to do without it, or use --device cpu");
  }

  void* workspace_;
  void* handle_ = nullptr;
};

}  // namespace shoal::cuda
