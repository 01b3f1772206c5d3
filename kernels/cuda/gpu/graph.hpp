// Launches that are recorded once and then made by one call. tests/emulator/graph.hpp takes this
// file's place on the host.
#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <type_traits>

#include "platform.hpp"

namespace shoal::cuda {

class Graph {
 public:
  // Runs none of them. Empty if CUDA will not record them, and the caller then makes them itself.
  static std::optional<Graph> record(const std::function<void()>& launches) {
    const std::scoped_lock lock(recording_mutex);
    // Were it a blocking one, any thread's use of the legacy stream would spoil the recording.
    cudaStream_t stream = nullptr;
    check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "making a stream");
    cudaGraph_t graph = nullptr;
    bool recorded = cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal) == cudaSuccess;
    if (recorded) {
      own_stream = stream;
      try {
        launches();
      } catch (...) {  // a fault that is not the recording's comes again without it
        recorded = false;
      }
      own_stream = cudaStreamPerThread;
      recorded = cudaStreamEndCapture(stream, &graph) == cudaSuccess && recorded;
    }
    cudaGraphExec_t ready = nullptr;
    recorded = recorded && cudaGraphInstantiateWithFlags(&ready, graph, 0) == cudaSuccess;
    if (graph != nullptr) cudaGraphDestroy(graph);
    cudaStreamDestroy(stream);
    if (recorded) return Graph(ready);
    cudaGetLastError();
    return std::nullopt;
  }

  void launch() const { check(cudaGraphLaunch(ready_.get(), own_stream), "launching a graph"); }

 private:
  explicit Graph(cudaGraphExec_t ready) : ready_(ready, cudaGraphExecDestroy) {}

  std::shared_ptr<std::remove_pointer_t<cudaGraphExec_t>> ready_;
};

}  // namespace shoal::cuda
