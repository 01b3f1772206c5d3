// Poisson regression: a count whose mean is exp(w.x).
#pragma once

#include <shoal/model.hpp>

struct Poisson {
  SHOAL_FUNCTION static float predict(shoal::Weights w, shoal::Features x) {
    return expf(shoal::dot(w, x));
  }

  // The negative log likelihood, less a term that the weights do not change.
  SHOAL_FUNCTION static float loss(shoal::Weights w, shoal::Features x, float count) {
    return predict(w, x) - count * shoal::dot(w, x);
  }

  SHOAL_FUNCTION static void add_gradient(shoal::Weights w, shoal::Features x, float count,
                                          shoal::Gradient sum) {
    const float excess = predict(w, x) - count;
    for (int i = 0; i < x.size(); ++i) sum[i] += excess * x[i];
  }

  // What the certificate bounds: how often the prediction is off by more than three.
  SHOAL_FUNCTION static float risk(shoal::Weights w, shoal::Features x, float count) {
    return fabsf(predict(w, x) - count) <= 3 ? 0.0F : 1.0F;
  }
};
