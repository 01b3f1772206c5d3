// The object `data` of result.json: the split, and all that is needed to encode new rows.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "data/dataset.hpp"

namespace shoal {

nlohmann::ordered_json data_json(const Dataset& data);

// Without rows. Throws one of the JSON library's exceptions, or std::out_of_range, where the object
// is not as data_json leaves it.
Dataset read_data_json(const nlohmann::json& json);

}  // namespace shoal
