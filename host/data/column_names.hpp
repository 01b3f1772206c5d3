// What a column's name says of it.
#pragma once

#include <cstdint>
#include <string_view>

namespace shoal {

struct Naming {
  enum class Kind : std::uint8_t {
    kOther,
    kId,        // patient_id, subject#, UserID
    kEntity,    // patient: an id, if its values agree
    kContact,   // name, email: the same
    kNamePart,  // surname, which strangers share
    kDate,
    kTime,  // which may be a date, or a duration
  };

  Kind kind = Kind::kOther;
  bool of_person = false;
  bool of_birth = false;
};

Naming naming_of(std::string_view name);

}  // namespace shoal
