// Where each estimate of the KL can be trusted. Each function gives the reason why not, or nothing.
#pragma once

#include <cstddef>
#include <string>

#include "estimates/prior_law.hpp"
#include "plan/plan.hpp"

namespace shoal {

// The kept chains that the two estimates from samples use at each time.
std::size_t neighbour_points(const Plan& plan);
std::size_t mixture_points(const Plan& plan);

// For the whole run.
std::string why_no_estimates(const Plan& plan);
std::string why_no_gaussian_fit(const Plan& plan);
std::string why_no_binned_kl(const Plan& plan);
std::string why_no_neighbours(const Plan& plan);
std::string why_no_mixture(const Plan& plan);
std::string why_no_exact_kl(const Plan& plan);

// At one time, for every estimate that needs the chains to have a density.
std::string why_no_density(const Plan& plan, double time, const TimeTally& tally);

}  // namespace shoal
