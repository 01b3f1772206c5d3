# Public: shoal/shoal.hpp. The program has taken the target name `shoal`.
add_library(shoal_library SHARED $<TARGET_OBJECTS:shoal_api>)
add_library(shoal::shoal ALIAS shoal_library)
target_link_libraries(shoal_library PUBLIC $<BUILD_INTERFACE:shoal_core> PRIVATE shoal_host shoal_cuda)
target_compile_features(shoal_library PUBLIC cxx_std_20)

set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_link_options(shoal_library PRIVATE
  "LINKER:--version-script=${exports}" LINKER:--no-undefined LINKER:--gc-sections)
set_target_properties(shoal_library PROPERTIES
  OUTPUT_NAME shoal EXPORT_NAME shoal LINK_DEPENDS ${exports}
  SOVERSION 1)  # as in the header's namespace v1
