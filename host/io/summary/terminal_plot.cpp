#include "io/summary/summary.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

namespace shoal {
namespace {

constexpr std::size_t kWidth = 61;
constexpr std::size_t kHeight = 11;
constexpr std::size_t kMargin = 10;  // as wide as the table's column of times

struct Trace {
  const char* column;
  const char* title;
  char mark;
};

constexpr char kBothRisks = '*';
// The last is drawn over the others.
constexpr std::array kTraces{Trace{"train_risk", "training risk", '.'},
                             Trace{"test_risk", "test risk", 'o'},
                             Trace{"certificate", "certificate", '#'}};

// The least round number that is no less. Risks never pass 1.
double axis_top(double largest) {
  if (largest <= 0) return 1;
  const double decade = std::pow(10, std::floor(std::log10(largest)));
  return std::min(std::ceil(largest / decade) * decade, 1.0);
}

// On the straight line between the reported times around it: NaN if either has no value.
double value_at(const std::vector<double>& times, const Estimates& values, double time) {
  const std::size_t after = std::ranges::lower_bound(times, time) - times.begin();
  if (after == times.size()) return values.back().mean;
  if (times[after] == time) return values[after].mean;
  const double share = (time - times[after - 1]) / (times[after] - times[after - 1]);
  return values[after - 1].mean + share * (values[after].mean - values[after - 1].mean);
}

std::size_t cell_of(double share, std::size_t cells) {
  return std::lround(std::clamp(share, 0.0, 1.0) * static_cast<double>(cells - 1));
}

std::size_t column_of(const std::vector<double>& times, std::size_t time) {
  return cell_of((times[time] - times.front()) / (times.back() - times.front()), kWidth);
}

// Rows count from the bottom.
void draw(std::vector<std::string>& rows, const std::vector<double>& times, const Estimates& values,
          double top, char mark) {
  std::array<double, kWidth> shown{};
  for (std::size_t x = 0; x < kWidth; ++x) {
    const double share = static_cast<double>(x) / (kWidth - 1);
    shown.at(x) = value_at(times, values, std::lerp(times.front(), times.back(), share));
  }
  // Where several times share a column, the least shows, so that the best is never lost.
  std::array<bool, kWidth> reported{};
  for (std::size_t time = 0; time < times.size(); ++time) {
    const std::size_t x = column_of(times, time);
    shown.at(x) = reported.at(x) ? std::fmin(shown.at(x), values[time].mean) : values[time].mean;
    reported.at(x) = true;
  }
  for (std::size_t x = 0; x < kWidth; ++x) {
    if (!std::isfinite(shown.at(x))) continue;
    char& cell = rows[cell_of(shown.at(x) / top, kHeight)][x];
    cell = cell == ' ' || mark == kTraces.back().mark ? mark : kBothRisks;
  }
}

std::string time_axis(const Curves& curves, std::size_t best, bool marks_best) {
  std::string line(kWidth, '-');
  if (marks_best) line[column_of(curves.times, best)] = '^';
  const std::string first = fmt::format("t = {:g}", curves.times.front());
  return fmt::format("{0:{1}} +{2}\n{0:{1}}  {3}{4:>{5}g}\n", "", kMargin, line, first,
                     curves.times.back(), kWidth - first.size());
}

}  // namespace

std::string terminal_plot(const Curves& curves, std::size_t best) {
  double largest = 0;
  std::size_t most_points = 0;
  for (const Trace& trace : kTraces) {
    std::size_t points = 0;
    for (const Estimate& value : curves.column(trace.column).values) {
      points += std::isfinite(value.mean) ? 1 : 0;
      largest = std::fmax(largest, value.mean);
    }
    most_points = std::max(most_points, points);
  }
  if (most_points < 2) return "";

  const double top = axis_top(largest);
  std::vector<std::string> rows(kHeight, std::string(kWidth, ' '));
  std::string key;
  for (const Trace& trace : kTraces) {
    const Column& column = curves.column(trace.column);
    if (!column.is_given()) continue;
    draw(rows, curves.times, column.values, top, trace.mark);
    key.insert(0, fmt::format("  {} {} ", trace.mark, trace.title));
  }
  const auto has_both = [](const std::string& row) {
    return row.find(kBothRisks) != std::string::npos;
  };
  if (std::ranges::any_of(rows, has_both)) key += fmt::format("  {} both ", kBothRisks);
  const bool marks_best = curves.column("certificate").at(best).mean < 1;
  if (marks_best) key += "  ^ best ";
  key.pop_back();

  std::string text;
  for (std::size_t row = kHeight; row-- > 0;) {
    const double level = top * static_cast<double>(row) / (kHeight - 1);
    rows[row].erase(rows[row].find_last_not_of(' ') + 1);
    text += fmt::format("{:>{}} |{}\n", row % (kHeight / 2) == 0 ? fmt::format("{:g}", level) : "",
                        kMargin, rows[row]);
  }
  return fmt::format("{}{}{:{}}{}\n\n", text, time_axis(curves, best, marks_best), "", kMargin,
                     key);
}

}  // namespace shoal
