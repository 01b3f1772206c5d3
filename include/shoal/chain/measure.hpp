// Scores the weights that a chain recorded at one time.
#pragma once

#include <cstdint>

#include "shoal/chain/endpoint_noise.hpp"
#include "shoal/chain/walk.hpp"

namespace shoal {

template <class Real>
struct MeanScore {
  Real loss{};
  Real risk{};
};

// One part of the split, or zeros if it is empty. The loss is a mean over rows, as in training, and
// the risk a mean over groups. `strata` moves on to the next part's.
template <class Team, class Model, class Draws>
SHOAL_INLINE MeanScore<typename Team::Real> score_part(const Team& team, const Model& model,
                                                       const Setup& setup, RowRange part,
                                                       const Stratum*& strata, Draws draws,
                                                       const typename Team::Vector& x) {
  using Real = typename Team::Real;
  CompensatedSum<Real> loss;
  CompensatedSum<Real> risk;
  const std::uint32_t wanted = rows_to_score(setup.score_rows, part.count);
  SHOAL_KEEP_LOOP
  for (std::uint32_t done = 0; done < part.count;) {
    const Stratum stratum = strata == nullptr ? Stratum{part.count} : *strata++;
    const std::uint32_t count = stratum.rows_to_score(wanted);
    with_rows({part.first + done, stratum.rows}, count, draws, [&](const auto& rows) {
      const auto sums = model.sum_scores(team, setup, rows, x);
      const Real scored(static_cast<float>(rows.count));
      const float row_share = static_cast<float>(stratum.rows) / static_cast<float>(part.count);
      loss.add(sums.loss.value / scored * row_share);
      risk.add(sums.risk.value / scored * stratum.share);
    });
    done += stratum.rows;
    draws.skipped += (count + 3) / 4;
  }
  return {loss.value, risk.value};
}

template <class Team, class Model>
SHOAL_INLINE void measure_chain(const Team& team, const Model& model, const Setup& setup,
                                const Stream<typename Team::Lanes>& stream, const Records& records,
                                std::uint32_t time) {
  using Real = typename Team::Real;
  const Split& split = setup.split;
  auto x = team.vector(0);
  auto gradient_sum = team.vector(1);
  load_weights(team, records, time, x);
  const bool adds_noise = setup.endpoint_noise > 0;
  const Real ledger =
      adds_noise ? add_endpoint_noise(team, setup, stream, time, x, gradient_sum) : Real{};
  // A model may leave the padding as it is, and an algorithm may have kept its state here.
  team.for_each([&](std::uint32_t i) { gradient_sum[i] = typename Team::Entry{}; });

  const auto gradient =
      batch_gradient(team, model, setup, stream.draws(Purpose::kFreshBatch, time), x, gradient_sum);
  const Real weight_sq = squared_norm(team, x);

  MeanScore<Real> prior;
  MeanScore<Real> certified;
  MeanScore<Real> test;
  const Stratum* strata = setup.strata;
  SHOAL_KEEP_LOOP  // so that the model's code stands once
      for (std::uint32_t part = 0; part < 3; ++part) {
    const auto purpose =
        static_cast<Purpose>(static_cast<std::uint32_t>(Purpose::kScorePrior) + part);
    prior = certified;
    certified = test;
    test = score_part(team, model, setup, split.part(part), strata, stream.draws(purpose, time), x);
  }
  const float prior_share =
      static_cast<float>(split.prior) / static_cast<float>(split.training_rows().count);

  if (adds_noise) save_weights(team, records, time, every_lane<Team>(), x);
  if (!team.leads()) return;
  if (adds_noise) store(records.value(time, Quantity::kKlPath), ledger);
  store(records.value(time, Quantity::kGradSq), gradient.squared_norm);
  store(records.value(time, Quantity::kWeightSq), weight_sq);
  store(records.value(time, Quantity::kTrainLoss),
        prior.loss * prior_share + certified.loss * (1 - prior_share));
  store(records.value(time, Quantity::kTrainRisk), certified.risk);
  store(records.value(time, Quantity::kTestRisk), test.risk);
  store(records.value(time, Quantity::kGap), test.risk - certified.risk);
}

}  // namespace shoal
