// How low a true risk can be, given a mean that was measured on independent draws.
#pragma once

namespace shoal {

struct Sampled {
  double mean = 0;  // of values from 0 to 1
  double draws = 0;
  bool binary = false;  // whether each can only be 0 or 1

  void add(double value) { mean += (value - mean) / ++draws; }
};

// It exceeds the draws' expectation with a probability of at most `alpha`. A NaN gives 0.
double lower_limit(const Sampled& sampled, double alpha);

}  // namespace shoal
