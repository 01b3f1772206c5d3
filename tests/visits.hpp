// A table of patients' visits, in which a patient's rows are alike and share their label.
#pragma once

#include <fmt/core.h>

#include <functional>
#include <string>

#include "data/synthetic.hpp"

namespace shoal::testing {

struct Clinic {
  std::size_t patients = 0;
  std::uint32_t features = 3;
  std::function<std::size_t(std::size_t patient)> rows_of;
  bool learnable = false;  // or else a label is a coin flip
};

// The dates say nothing of the rows.
inline std::string visits(const Clinic& clinic, std::uint64_t seed) {
  constexpr std::uint64_t kApart = 1'000'000;
  const RawTable patients =
      gaussian_table(clinic.patients, clinic.features, TargetKind::kSign, seed);
  const RawTable others = gaussian_table(clinic.patients, 1, TargetKind::kSign, seed + kApart);
  std::string text = "patient_id,date";
  for (std::uint32_t i = 0; i < clinic.features; ++i) text += fmt::format(",f{}", i);
  text += ",y\n";
  for (std::size_t patient = 0; patient < clinic.patients; ++patient) {
    const RawTable noise = gaussian_table(clinic.rows_of(patient), clinic.features,
                                          TargetKind::kSign, (seed + 2) * kApart + patient);
    for (std::size_t row = 0; row < noise.rows(); ++row) {
      text += fmt::format("{},{}-{:02}-01", patient, 1950 + patient * 37 % 70, 1 + row % 12);
      for (std::uint32_t i = 0; i < clinic.features; ++i) {
        text += fmt::format(",{:.3f}", patients.feature(patient, i) + 0.2 * noise.feature(row, i));
      }
      text += fmt::format(",{}\n", (clinic.learnable ? patients : others).targets[patient]);
    }
  }
  return text;
}

}  // namespace shoal::testing
