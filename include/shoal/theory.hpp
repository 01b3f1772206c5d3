// Results of "Understanding the Generalization Error of Markov algorithms through Poissonization",
// as functions of numbers. Link shoal::theory; examples/library has an example. An argument out of
// range throws std::invalid_argument.
#pragma once

#include <functional>
#include <span>
#include <vector>

namespace shoal::theory {

// A prior step that runs dZ = -grad V(Z) dt + sqrt(2) dB for the time t0.
struct Diffusion {
  double k = 0;  // the log-Sobolev constant of exp(-V), or a lower bound on V's Hessian
  double t0 = 0;
};

// The diffusion behind x' = (1 - gamma) x + sigma xi (Corollary 10). Its V is k-convex.
Diffusion gaussian_diffusion(double gamma, double sigma);

// The step's modified log-Sobolev constant (Theorem 9), and the better one for a k-convex V.
double modified_lsi_constant(Diffusion step);
double convex_modified_lsi_constant(Diffusion step);

// The mean of by_step[N] for N of the Poisson law with mean `time`. The last value stands for all
// later steps.
double poissonize(std::span<const double> by_step, double time);

// Theorem 7's bound on the KL at each of the rising `times`, for a prior with this modified
// log-Sobolev constant. `expansion` bounds the expansion term as a function of the time.
std::vector<double> theorem7_kl(double lsi_constant, double start_kl,
                                const std::function<double(double)>& expansion,
                                std::span<const double> times);

// Proposition 20's bound on the KL at each time, for a k-convex V. step_kl[k] bounds the mean KL
// between the training step and the prior's after k steps, and the last value all that follow.
std::vector<double> proposition20_kl(Diffusion step, double start_kl,
                                     std::span<const double> step_kl,
                                     std::span<const double> times);

}  // namespace shoal::theory
