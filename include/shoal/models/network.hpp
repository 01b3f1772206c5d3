// A fully connected network, for classes or a quantity. With no hidden layer it is softmax
// regression.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <numbers>

#include "shoal/chain/product.hpp"
#include "shoal/chain/setup.hpp"
#include "shoal/chain/team.hpp"
#include "shoal/models/model_choice.hpp"
#include "shoal/models/output_loss.hpp"

namespace shoal {

struct Network {
  static constexpr Family kFamily = Family::kLayered;
  static constexpr std::array kDescriptors{ModelDescriptor{.name = "softmax",
                                                           .family = Family::kLayered,
                                                           .answer = Answer::kClass,
                                                           .hidden_layers = false,
                                                           .convex = true,
                                                           .least_squares = false,
                                                           .synthetic_law = ""},
                                           ModelDescriptor{.name = "mlp",
                                                           .family = Family::kLayered,
                                                           .answer = Answer::kClass,
                                                           .hidden_layers = true,
                                                           .convex = false,
                                                           .least_squares = false,
                                                           .synthetic_law = ""},
                                           ModelDescriptor{.name = "mlp-regression",
                                                           .family = Family::kLayered,
                                                           .answer = Answer::kQuantity,
                                                           .hidden_layers = true,
                                                           .convex = false,
                                                           .least_squares = true,
                                                           .synthetic_law = ""}};
  Activation activation = Activation::kRelu;
  bool bias = true;
  OutputKind kind;

  static Network make(const ModelChoice& choice) {
    return {choice.activation, choice.bias, {!choice.descriptor->classifies(), choice.risk_cap()}};
  }

  template <Losses Wanted, class Team, class Rows>
  SHOAL_INLINE float sum_gradients(const Team& team, const Setup& setup, const Rows& rows,
                                   const typename Team::Vector& x,
                                   typename Team::Vector& sum) const {
    const Tile tile = team.tile();
    const float* weights = team.floats(setup.reparameterization.weights(team, x));
    CompensatedSum<float> losses;
    for_each_tile(team, setup, rows, weights, [&](std::uint32_t first, std::uint32_t count) {
      OutputLoss{kind, tile, setup.layers.last(), count, setup.loss_bound}.differentiate<Wanted>(
          team);
      if constexpr (Wanted == Losses::kSummed) {
        for (std::uint32_t row = 0; row < count; ++row) losses.add(tile.losses()[row]);
      }
      backward(team, setup, count, weights, team.floats(sum), first > 0);
    });
    setup.reparameterization.pull_back(team, sum);
    return losses.value;
  }

  template <class Team, class Rows>
  SHOAL_INLINE ScoreSums<float> sum_scores(const Team& team, const Setup& setup, const Rows& rows,
                                           const typename Team::Vector& x) const {
    const Tile tile = team.tile();
    const float* weights = team.floats(setup.reparameterization.weights(team, x));
    ScoreSums<float> sums;
    for_each_tile(team, setup, rows, weights, [&](std::uint32_t /*first*/, std::uint32_t count) {
      OutputLoss{kind, tile, setup.layers.last(), count, setup.loss_bound}.score(team);
      for (std::uint32_t row = 0; row < count; ++row)
        sums.add(tile.losses()[row], tile.risks()[row]);
    });
    return sums;
  }

  // Calls use(first, count) with the outputs for those of the rows in the team's tile.
  template <class Team, class Rows, class Use>
  SHOAL_INLINE void for_each_tile(const Team& team, const Setup& setup, const Rows& rows,
                                  const float* weights, const Use& use) const {
    const Tile tile = team.tile();
    for (std::uint32_t first = 0; first < rows.count; first += tile.capacity) {
      const std::uint32_t left = rows.count - first;
      const std::uint32_t count = left < tile.capacity ? left : tile.capacity;
      for_each_row(team, rows, first, count, [&](std::uint32_t place, std::uint32_t row) {
        tile.offsets()[place] = row * setup.table.stride;
        tile.targets()[place] = setup.table.targets[row];
      });
      forward(team, setup, count, weights);
      use(first, count);
    }
  }

  template <class Real>
  [[nodiscard]] SHOAL_INLINE Real activate(Real input) const {
    if (activation == Activation::kRelu) return rectified(input);
    const Real bounded = at_most(at_least(input, -kTanhSaturation), kTanhSaturation);
    return Real(1.0F) - Real(2.0F) / (exponential(bounded + bounded) + 1.0F);
  }

  // `slope` times the activation's derivative, where the activation gave `output`.
  template <class Real>
  [[nodiscard]] SHOAL_INLINE Real pass_back(Real slope, Real output) const {
    if (activation == Activation::kRelu) return rectified_slope(slope, output);
    return slope - slope * output * output;
  }

  // Softmax's probabilities differ from a target's by at most sqrt(2).
  [[nodiscard]] static double gradient_bound(double largest_row_norm, std::size_t layers) {
    return layers == 1 ? std::numbers::sqrt2 * largest_row_norm
                       : std::numeric_limits<double>::infinity();
  }

 private:
  // Past this, tanh is 1 in float32.
  static constexpr float kTanhSaturation = 10;

  // False, with nothing done, unless the team can apply the activation as it writes the product.
  template <class Team>
  [[nodiscard]] SHOAL_INLINE bool multiply_rectified(const Team& team, const Product& product,
                                                     Rectifier rectifier) const {
    if constexpr (requires { team.multiply_rectified(product, rectifier); }) {
      return activation == Activation::kRelu && team.multiply_rectified(product, rectifier);
    } else {
      return false;
    }
  }

  SHOAL_INLINE static Factor inputs_of(const Setup& setup, const Tile& tile, std::uint32_t index) {
    if (index == 0) return {.values = setup.table.features, .offsets = tile.offsets()};
    const Layer& before = setup.layers.each[index - 1];
    return {tile.outputs(before), before.stride()};
  }

  template <class Team>
  SHOAL_INLINE void forward(const Team& team, const Setup& setup, std::uint32_t rows,
                            const float* weights) const {
    const Tile tile = team.tile();
    for (std::uint32_t index = 0;; ++index) {
      const Layer layer = setup.layers.each[index];
      const bool last = index + 1 == setup.layers.count;
      float* outputs = tile.outputs(layer);
      const Product product{.left = inputs_of(setup, tile, index),
                            .right = {weights + layer.first_weight, layer.outputs},
                            .out = outputs,
                            .out_stride = layer.stride(),
                            .rows = rows,
                            .depth = layer.inputs,
                            .columns = layer.outputs};
      if (last || !multiply_rectified(team, product, Rectifier::kForward)) {
        team.multiply(last && kRowsAtOnce<Team> > 1 ? product.transpose(tile.capacity) : product);
        if (last) return;
        team.for_each_cell(rows, layer, [&](std::uint32_t /*row*/, std::size_t cell) {
          team.cell(outputs + cell) = activate(team.cell(outputs + cell));
        });
      }
      team.for_each_index(bias ? rows : 0, [&](std::uint32_t row) {
        outputs[std::size_t{row} * layer.stride() + layer.outputs] = 1;
      });
    }
  }

  // Each layer's outputs give way to the loss's slopes in its sums, from the last layer back.
  template <class Team>
  SHOAL_INLINE void backward(const Team& team, const Setup& setup, std::uint32_t rows,
                             const float* weights, float* gradient, bool adds) const {
    const Tile tile = team.tile();
    for (std::uint32_t index = setup.layers.count - 1;; --index) {
      const Layer layer = setup.layers.each[index];
      const bool by_class = kRowsAtOnce<Team> > 1 && index + 1 == setup.layers.count;
      const Factor slopes{tile.outputs(layer), by_class ? tile.capacity : layer.stride(), by_class};
      // CUDA 12.0 cannot compile this list without its type.
      team.multiply(Product{.left = inputs_of(setup, tile, index).transpose(),
                            .right = slopes,
                            .out = gradient + layer.first_weight,
                            .out_stride = layer.outputs,
                            .rows = layer.inputs,
                            .depth = rows,
                            .columns = layer.outputs,
                            .adds = adds});
      if (index == 0) return;
      const Layer before = setup.layers.each[index - 1];
      Product product{.left = slopes,
                      .right = Factor{weights + layer.first_weight, layer.outputs}.transpose(),
                      .out = tile.outputs(before),
                      .out_stride = before.stride(),
                      .rows = rows,
                      .depth = layer.outputs,
                      .columns = before.outputs};
      if (multiply_rectified(team, product, Rectifier::kBackward)) continue;
      float* passed = tile.spare(setup.layers);
      product.out = passed;
      team.multiply(product);
      team.for_each_cell(rows, before, [&](std::uint32_t /*row*/, std::size_t cell) {
        auto& output = team.cell(tile.outputs(before) + cell);
        output = pass_back(team.cell(passed + cell), output);
      });
    }
  }
};

}  // namespace shoal
