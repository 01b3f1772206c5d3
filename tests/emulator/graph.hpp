// In place of kernels/cuda/gpu/graph.hpp. As on a GPU, a recorded launch keeps the arguments that
// it had then.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "machine.hpp"

namespace shoal::cuda {

class Graph {
 public:
  static std::optional<Graph> record(const std::function<void()>& launches) {
    if (!emulator::chosen_card().records_graphs) return std::nullopt;
    Graph graph;
    emulator::recording = &graph.launches_;
    launches();
    emulator::recording = nullptr;
    return graph;
  }

  void launch() const {
    emulator::count(&emulator::Usage::graph_launches);
    for (const auto& one : launches_) one();
  }

 private:
  std::vector<std::function<void()>> launches_;
};

}  // namespace shoal::cuda
