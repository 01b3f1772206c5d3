#include "data/key_column.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <ctime>
#include <string_view>
#include <utility>

#include "data/text.hpp"

namespace shoal {
namespace {

constexpr std::array kDateSpellings{"%Y-%m-%d",     "%Y/%m/%d",      "%Y.%m.%d",
                                    "%d.%m.%Y",     "%d/%m/%Y",      "%m/%d/%Y",
                                    "%d-%m-%Y",     "%m-%d-%Y",      "%d.%m.%y",
                                    "%d/%m/%y",     "%m/%d/%y",      "%d-%m-%y",
                                    "%m-%d-%y",     "%y-%m-%d",      "%d %b %Y",
                                    "%d-%b-%Y",     "%d-%b-%y",      "%d. %b %Y",
                                    "%d/%b/%Y",     "%b %d %Y",      "%b %d, %Y",
                                    "%a, %d %b %Y", "%A, %b %d, %Y", "%Y%m%d",
                                    "%Y-%m",        "%Y/%m",         "%m/%Y",
                                    "%b %Y",        "%b-%Y",         "%d %b, %Y",
                                    "%d %b %y",     "%d%b%Y",        "%b. %d, %Y",
                                    "%b-%d-%Y",     "%Y-%b-%d",      "%Y %b %d",
                                    "%m.%d.%Y",     "%d. %m. %Y",    "%y/%m/%d",
                                    "%a %d %b %Y",  "%a %b %d %Y",   "%a %b %d %H:%M:%S %Y",
                                    "%Y年%m月%d日"};
constexpr std::array kClockSpellings{"%I:%M:%S %p", "%I:%M %p", "%H:%M:%S", "%H:%M",
                                     "%H%M%S",      "%H%M",     "%H.%M",    "at %H:%M"};

// Folded, and with "9" for "9th".
std::string plain_date(const std::string& word) {
  std::string text = folded(word);
  for (const char* ending : {"st", "nd", "rd", "th"}) {
    const std::size_t place = text.find(ending);
    if (place != std::string::npos && place > 0 && text[place - 1] >= '0' &&
        text[place - 1] <= '9') {
      text.erase(place, 2);
    }
  }
  return text;
}

double parse_date(const std::string& word, const char* spelling) {
  constexpr int kEarliestYear = -200;  // from 1900
  constexpr int kLatestYear = 300;
  constexpr std::size_t kShortest = 6;
  std::tm date{.tm_mday = 1};
  const char* rest = word.size() < kShortest ? nullptr : strptime(word.c_str(), spelling, &date);
  if (rest == nullptr || date.tm_year < kEarliestYear || date.tm_year > kLatestYear) return NAN;
  if (*rest == '\0') return static_cast<double>(timegm(&date));
  if (std::string_view(" t,:").find(*rest) == std::string_view::npos) return NAN;
  // Fractions of a second and the zone are passed over.
  for (const char* clock : kClockSpellings) {
    std::tm moment = date;
    if (strptime(rest + 1, clock, &moment) != nullptr) return static_cast<double>(timegm(&moment));
  }
  return NAN;
}

std::vector<double> dates_by(std::span<const std::string> words, const char* spelling) {
  std::vector<double> dates(words.size());
  std::ranges::transform(words, dates.begin(),
                         [&](const std::string& word) { return parse_date(word, spelling); });
  return dates;
}

}  // namespace

std::vector<double> parse_dates(std::span<const std::string> words) {
  constexpr std::size_t kJudged = 500;
  // From all over the file, since its first days may leave open which number is the month.
  std::vector<std::string> some;
  for (std::size_t i = 0; i < words.size(); i += 1 + words.size() / kJudged) {
    some.push_back(plain_date(words[i]));
  }
  // Where two spellings fit, the one that keeps the file in better order.
  const auto fit = [&](const char* spelling) {
    const auto dates = dates_by(some, spelling);
    std::size_t rises = 0;
    for (std::size_t i = 1; i < dates.size(); ++i) rises += dates[i] > dates[i - 1] ? 1 : 0;
    return std::pair{std::ranges::count_if(dates, [](double date) { return !std::isnan(date); }),
                     rises};
  };
  const char* best = std::ranges::max(kDateSpellings, {}, fit);
  // Cells that were typed in another way take the first spelling that fits them.
  const auto parse = [&](const std::string& word) {
    const std::string plain = plain_date(word);
    double date = parse_date(plain, best);
    for (const char* other : kDateSpellings) {
      if (std::isnan(date)) date = parse_date(plain, other);
    }
    return date;
  };
  const auto is_date = [&](const std::string& word) { return !std::isnan(parse(word)); };
  if (2 * std::ranges::count_if(some, is_date) <= std::ssize(some)) return {};
  std::vector<double> dates(words.size());
  std::ranges::transform(words, dates.begin(), parse);
  return dates;
}

bool is_date_number(double value) {
  if (value > 1e13) value = std::floor(value / 1e6);
  const double month = std::fmod(std::floor(value / 100), 100);
  const double day = std::fmod(value, 100);
  return value > 19e6 && value < 21e6 && month >= 1 && month <= 12 && day >= 1 && day <= 31;
}

}  // namespace shoal
