#include "data/arrangement.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>

#include "data/shuffle.hpp"
#include "shoal/errors.hpp"

namespace shoal {
namespace {

// A draw's rows, as a range of `members`.
struct Membership {
  std::vector<std::uint32_t> members;
  std::vector<RowRange> draws;  // those of the training file, and then those of the test file
  std::size_t training_draws = 0;
};

Membership membership_of(const RawTable& table, std::uint64_t seed) {
  const auto rows = static_cast<std::uint32_t>(table.rows());
  Membership all{std::vector<std::uint32_t>(rows)};
  for (std::uint32_t row = 0; row < rows; ++row) {
    const std::uint32_t group = table.group_of(row);
    if (group == all.draws.size()) all.draws.emplace_back();
    ++all.draws[group].count;
    if (row + table.test_rows < rows) all.training_draws = all.draws.size();
  }
  std::uint32_t first = 0;
  for (RowRange& draw : all.draws) {
    draw.first = first;
    first += std::exchange(draw.count, 0);
  }
  for (const std::uint32_t row : shuffled_order(rows, seed, 1)) {
    RowRange& draw = all.draws[table.group_of(row)];
    all.members[draw.first + draw.count++] = row;
  }
  return all;
}

// Whole groups but the last, since a subset of the rows would favour the large ones.
void keep_first_rows(std::vector<RowRange>& draws, std::uint64_t rows) {
  for (RowRange& draw : draws) {
    draw.count = static_cast<std::uint32_t>(std::min<std::uint64_t>(draw.count, rows));
    rows -= draw.count;
  }
  std::erase_if(draws, [](RowRange draw) { return draw.count == 0; });
}

Split split_draws(const RawTable& table, std::uint32_t draws, const Preparation& preparation) {
  const bool grouped = table.columns.grouping.any();
  const auto share = [&](double fraction) {
    return static_cast<std::uint32_t>(std::llround(fraction * draws));
  };
  // A few groups may have many rows, and two of them are enough to scale by.
  const std::uint32_t prior = std::max(share(preparation.prior_fraction),
                                       grouped && preparation.prior_fraction > 0 ? 2U : 0U);
  const std::uint32_t test =
      table.test_rows > 0 ? 0 : share(preparation.test_fraction.value_or(kDefaultTestFraction));
  if (prior + test < draws) return {prior, draws - prior - test, test};
  throw InputError(
      fmt::format("the {0} {1} of {2} leave none to certify after {3} prior and {4} test {1}",
                  draws, grouped ? "groups" : "rows", table.source, prior, test),
      fmt::format("Lower --prior-fraction or --test-fraction{}",
                  grouped ? ", or say --group none if each row is an independent draw" : ""));
}

// A group is as late as its last row, and one with no time is early. The others keep their order.
void move_latest_last(std::vector<RowRange>& draws, std::size_t count, const Membership& all,
                      const RawTable& table) {
  std::vector<std::pair<double, std::size_t>> ranked;
  for (const RowRange draw : draws) {
    double latest = -HUGE_VAL;
    draw.for_each(
        [&](std::uint32_t i) { latest = std::fmax(latest, table.times[all.members[i]]); });
    ranked.emplace_back(latest, ranked.size());
  }
  std::ranges::sort(ranked);
  std::ranges::sort(std::span(ranked).first(draws.size() - count), {},
                    [](const auto& entry) { return entry.second; });
  const std::vector<RowRange> before = draws;
  for (std::size_t i = 0; i < draws.size(); ++i) draws[i] = before[ranked[i].second];
}

void require_rows_to_scale_by(const RawTable& table, const Split& split,
                              const Preparation& preparation) {
  if (preparation.standardize && split.prior < 2) {
    throw InputError(
        fmt::format("--scale {} needs at least 2 prior rows, and the {} rows of {} give {}; "
                    "scaling by the certified rows would void the bound",
                    preparation.compress_tails ? "robust" : "standard",
                    preparation.rows.value_or(table.rows() - table.test_rows), table.source,
                    split.prior),
        "Add rows, raise --prior-fraction, or use --scale none");
  }
  if (preparation.center && split.prior == 0) {
    throw InputError(
        "--center has no prior rows to take the means from, and the certified rows' "
        "means would void the bound",
        "Raise --prior-fraction, or leave --center out");
  }
}

}  // namespace

std::vector<Stratum> Arrangement::strata() const {
  std::vector<Stratum> strata;
  if (ends.size() == order.size()) return strata;
  if (split.prior > 0) strata.push_back({split.prior});  // whose risk is not wanted
  for (const RowRange part : {draws.certified_rows(), draws.test_rows()}) {
    for (std::uint32_t draw = part.first, end = draw + part.count; draw < end;) {
      const std::uint32_t size = rows_of(draw).count;
      const std::uint32_t first = draw;
      while (draw < end && rows_of(draw).count == size) ++draw;
      const double exact = static_cast<double>(draw - first) / part.count;
      const auto share = static_cast<float>(exact);
      strata.push_back(
          {(draw - first) * size, share < exact ? std::nextafter(share, 1.0F) : share});
    }
  }
  return strata;
}

Arrangement arrange(const RawTable& table, const Preparation& preparation, std::uint64_t seed) {
  if (const std::size_t available = table.rows() - table.test_rows; preparation.rows > available) {
    throw InputError(fmt::format("--rows is {}, and {} has {}", preparation.rows.value_or(0),
                                 table.source, available),
                     "Give at most that many");
  }
  const Membership all = membership_of(table, seed);
  std::vector<RowRange> draws;
  for (const auto draw : shuffled_order(static_cast<std::uint32_t>(all.training_draws), seed)) {
    draws.push_back(all.draws[draw]);
  }
  if (preparation.rows) keep_first_rows(draws, *preparation.rows);
  Arrangement arranged{
      .draws = split_draws(table, static_cast<std::uint32_t>(draws.size()), preparation)};
  Split& parts = arranged.draws;
  if (table.ordered) move_latest_last(draws, parts.test, all, table);
  for (const RowRange draw : std::span(all.draws).subspan(all.training_draws)) {
    draws.push_back(draw);
    ++parts.test;
  }

  const auto place = [&](RowRange part) {
    const std::size_t before = arranged.order.size();
    const auto own = std::span(draws).subspan(part.first, part.count);
    std::ranges::stable_sort(own, {}, &RowRange::count);  // so that the strata are few
    for (const RowRange draw : own) {
      draw.for_each([&](std::uint32_t i) { arranged.order.push_back(all.members[i]); });
      arranged.ends.push_back(static_cast<std::uint32_t>(arranged.order.size()));
    }
    return static_cast<std::uint32_t>(arranged.order.size() - before);
  };
  arranged.split = {place(parts.part(0)), place(parts.part(1)), place(parts.part(2))};
  require_rows_to_scale_by(table, arranged.split, preparation);
  return arranged;
}

}  // namespace shoal
