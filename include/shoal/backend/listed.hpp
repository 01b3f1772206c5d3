// What follows from the catalogue's lists: all descriptors, and the way from one to its type.
#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <string_view>
#include <tuple>
#include <variant>

#include "shoal/chain/step.hpp"
#include "shoal/models/custom_model.hpp"

namespace shoal {

template <class... Types>
constexpr auto descriptors_of() {
  return std::apply([](const auto&... each) { return std::array{each...}; },
                    std::tuple_cat(Types::kDescriptors...));
}

// Of the type that has this descriptor.
template <class Any, class Type, class... Others, class Descriptor, class Choice>
Any make_described(const Descriptor& descriptor, const Choice& choice) {
  if constexpr (sizeof...(Others) > 0) {
    if (std::ranges::count(Type::kDescriptors, descriptor) == 0) {
      return make_described<Any, Others...>(descriptor, choice);
    }
  }
  return Type::make(choice);
}

// The analyses would read a ledger wrongly, or assume a step's form wrongly, if this failed.
constexpr bool is_consistent(const AlgorithmDescriptor& algorithm) {
  const bool plain = algorithm.kind == StepKind::kPlain;
  const bool metropolis = algorithm.kind == StepKind::kMetropolis;
  const bool descends = plain || algorithm.kind == StepKind::kOptimized;
  return (algorithm.kind == StepKind::kKinetic) == (algorithm.ledger == LedgerKind::kWork) &&
         metropolis == (algorithm.ledger == LedgerKind::kHeat) &&
         (!metropolis || algorithm.rows == RowsRead::kAll) &&
         (!plain || algorithm.state_vectors == 0) &&
         (algorithm.ledger != LedgerKind::kStepKl || (descends && algorithm.noise)) &&
         (algorithm.ledger != LedgerKind::kExpansion || (plain && !algorithm.noise));
}

template <class Algorithm>
constexpr bool shares_kernels() {
  const auto needs = [](const AlgorithmDescriptor& one) {
    return std::tuple(one.rows, one.state_vectors, one.scratch_vectors);
  };
  return std::ranges::all_of(Algorithm::kDescriptors, [&](const auto& one) {
    return needs(one) == needs(Algorithm::kDescriptors[0]);
  });
}

template <class... Types>
struct AlgorithmList {
  using Any = std::variant<Types...>;

  static constexpr auto kDescriptors = descriptors_of<Types...>();
  static constexpr std::uint32_t kMostVectors = std::max({kVectors<Types>...});
  static_assert(std::ranges::all_of(kDescriptors, is_consistent) &&
                (shares_kernels<Types>() && ...));

  // With no noise given, the first of that name. Null if there is none.
  static const AlgorithmDescriptor* find(std::string_view name, std::optional<NoiseKind> noise = {},
                                         bool several_batches = false,
                                         Optimizer optimizer = Optimizer::kPlain) {
    for (const AlgorithmDescriptor& one : kDescriptors) {
      const bool has_noise = !noise || one.noise == noise;
      const bool has_drift = (one.kind == StepKind::kOptimized) == (optimizer != Optimizer::kPlain);
      if (one.name == name && has_noise && has_drift && one.several_batches == several_batches) {
        return &one;
      }
    }
    return nullptr;
  }

  static Any make(const Step& step) { return make_described<Any, Types...>(*step.algorithm, step); }
};

template <class... Types>
struct ModelList {
  using Any = std::variant<Types..., Custom>;

  static constexpr auto kDescriptors = descriptors_of<Types...>();

  // `custom` is this program's own model, if it has one. Null if there is none of that name.
  static const ModelDescriptor* find(std::string_view name, const CustomModel* custom = nullptr) {
    if (custom != nullptr && custom->descriptor.name == name) return &custom->descriptor;
    const auto found = std::ranges::find(kDescriptors, name, &ModelDescriptor::name);
    return found == kDescriptors.end() ? nullptr : &*found;
  }

  static Any make(const ModelChoice& choice) {
    if (choice.descriptor->is_custom()) return Custom{*choice.custom};
    return make_described<Any, Types...>(*choice.descriptor, choice);
  }
};

}  // namespace shoal
