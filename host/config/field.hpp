// The types of options. Each ties a member of Settings to the way that it is read, checked and
// saved.
#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <functional>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <vector>

#include "config/options.hpp"
#include "shoal/errors.hpp"

namespace shoal::field {

using Json = nlohmann::ordered_json;

template <class Member>
Json to_json(const Member& member) {
  if constexpr (requires { *member; }) {
    return member ? Json(*member) : Json();
  } else {
    return member;
  }
}

// `read` gives the member's value from what the user wrote.
template <class Member, class Read>
Field of(Member& member, std::string form, const Read& read) {
  return {std::move(form),
          [&member, read](const Value& value) { member = std::invoke(read, value); },
          [&member] { return to_json(member); }};
}

inline Field flag(bool& member) { return of(member, "", &Value::flag); }

inline Field negated(bool& member) {
  return {"", [&member](const Value& value) { member = !value.flag(); },
          [&member] { return Json(!member); }};
}

template <class Member>
Field text(Member& member, std::string_view form) {
  Field field = of(member, std::string(form), &Value::text);
  field.saved = [&member] { return member == "" ? Json() : to_json(member); };
  return field;
}

inline Field texts(std::vector<std::string>& member, std::string form) {
  return of(member, std::move(form), &Value::texts);
}

struct Range {
  std::function<bool(double)> holds;
  std::string wanted;
};

// Scales stay where their squares and ratios fit float32.
inline constexpr double kSmallestScale = 1e-12;
inline constexpr double kLargestScale = 1e12;

inline Range positive(double most = kLargestScale, bool or_zero = false) {
  return {[=](double x) { return (x >= kSmallestScale && x <= most) || (or_zero && x == 0); },
          fmt::format("a positive number, from {:g} to {:g}", kSmallestScale, most)};
}

inline Range whole(std::uint64_t least, std::uint64_t most) {
  return {
      [=](double x) { return x >= static_cast<double>(least) && x <= static_cast<double>(most); },
      fmt::format("a whole number from {} to {}", least, most)};
}

// For a number, or for each of a list's.
inline Field within(Field field, Range range) {
  field.check = [saved = field.saved, range = std::move(range)](std::string_view name) {
    for (const Json& number : saved()) {
      if (number.is_number() && !range.holds(number.get<double>())) {
        throw InputError(fmt::format("--{} is {}", name, to_text(number)),
                         "Give it " + range.wanted);
      }
    }
  };
  return field;
}

template <class Member>
Field number(Member& member, std::string form, Range range = positive()) {
  return within(of(member, std::move(form), [](const Value& value) { return value.number(); }),
                std::move(range));
}

template <class Member>
Field count(Member& member, std::string form, Range range = whole(0, UINT64_MAX)) {
  return within(of(member, std::move(form), [](const Value& value) { return value.count(); }),
                std::move(range));
}

// `read` gives one item.
template <class Item, class Read>
Field list(std::vector<Item>& member, std::string form, Read read) {
  return {std::move(form),
          [&member, read](const Value& value) {
            member.clear();
            for (const Value& item : value.items()) member.push_back(read(item));
          },
          [&member] { return Json(member); }};
}

inline Field numbers(std::vector<double>& member, std::string form) {
  return list(member, std::move(form), [](const Value& item) { return item.number(); });
}

inline Field counts(std::vector<std::uint64_t>& member, std::string form) {
  return list(member, std::move(form), [](const Value& item) { return item.count(); });
}

// A number of rows, or the word for kAllRows.
inline Field rows(std::optional<std::uint64_t>& member, const std::string& all) {
  Field field = of(member, "N|" + all, [all](const Value& value) { return value.rows_or(all); });
  field.saved = [&member, all] { return member == kAllRows ? Json(all) : to_json(member); };
  return within(std::move(field), whole(1, kMaxWordsPerStep));
}

// One of some names, which the form lists unless it is given.
template <class Member>
Field name(Member& member, const std::vector<std::string_view>& names,
           const std::string& form = "") {
  return of(member, form.empty() ? fmt::format("{}", fmt::join(names, "|")) : form,
            [names](const Value& value) { return std::string(names[value.one_of(names)]); });
}

// The same, for an enumeration in their order.
template <class Kind, class Member, std::size_t Count>
Field choice(Member& member, const std::array<std::string_view, Count>& names,
             const std::string& form = "") {
  return {form.empty() ? fmt::format("{}", fmt::join(names, "|")) : form,
          [&](const Value& value) { member = static_cast<Kind>(value.one_of(names)); },
          [&] {
            const std::optional<Kind> kind = member;
            return kind ? Json(name_in(names, *kind)) : Json();
          }};
}

}  // namespace shoal::field
