// Walks through XML a piece at a time, with Expat.
#pragma once

#include <functional>
#include <string_view>

#include "data/input_file.hpp"

namespace shoal {

// Names come without their prefixes, since writers differ in those and in the namespaces.
struct XmlTag {
  std::string_view name;
  const char** attributes = nullptr;  // names and values in turn, and then null

  // Empty if there is no such attribute.
  [[nodiscard]] std::string_view operator[](std::string_view attribute) const;
};

// Each may be empty, and may throw.
struct XmlHandlers {
  std::function<void(const XmlTag&)> open;
  std::function<void(std::string_view name)> close;
  std::function<void(std::string_view piece)> text;
};

// Throws InputError for faulty XML, and for a document type, which could define entities.
void walk_xml(InputFile& file, const XmlHandlers& handlers);

}  // namespace shoal
