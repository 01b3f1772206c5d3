// Models written as a user would write them.
#pragma once

#include "shoal/model.hpp"

namespace shoal::testing {

struct CustomLogistic {
  SHOAL_FUNCTION static float predict(Weights w, Features x) { return dot(w, x) > 0 ? 1 : -1; }
  SHOAL_FUNCTION static float loss(Weights w, Features x, float y) {
    return log1pf(expf(-y * dot(w, x)));
  }
  SHOAL_FUNCTION static float risk(Weights w, Features x, float y) {
    return predict(w, x) == y ? 0 : 1;
  }
  SHOAL_FUNCTION static void add_gradient(Weights w, Features x, float y, Gradient sum) {
    const float slope = -y / (1 + expf(y * dot(w, x)));
    for (int i = 0; i < x.size(); ++i) sum[i] += slope * x[i];
  }
};

// a tanh(w.x), with one parameter more than there are features.
struct Neuron {
  static int parameters(int features) { return features + 1; }
  SHOAL_FUNCTION static float predict(Weights w, Features x) {
    return w[x.size()] * tanhf(dot(w, x));
  }
  SHOAL_FUNCTION static float loss(Weights w, Features x, float y) {
    return powf(predict(w, x) - y, 2) / 2;
  }
  SHOAL_FUNCTION static float risk(Weights w, Features x, float y) {
    return fminf(loss(w, x, y), 1);
  }
  SHOAL_FUNCTION static void add_gradient(Weights w, Features x, float y, Gradient sum) {
    const float error = predict(w, x) - y;
    const float unit = tanhf(dot(w, x));
    for (int i = 0; i < x.size(); ++i) sum[i] += error * w[x.size()] * (1 - unit * unit) * x[i];
    sum[x.size()] += error * unit;
  }
};

}  // namespace shoal::testing

namespace shoal::cuda {
struct Launcher;
const Launcher& neuron_launcher();  // in neuron_kernels.cu
}  // namespace shoal::cuda
