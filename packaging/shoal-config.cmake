# find_package(shoal) gives the targets shoal::shoal and shoal::theory.
if(NOT TARGET shoal::shoal)
  include("${CMAKE_CURRENT_LIST_DIR}/shoal-targets.cmake")
endif()

if(NOT COMMAND shoal_add_program)
  function(shoal_add_program)
    message(FATAL_ERROR "shoal_add_program compiles shoal around your model, so it needs shoal's "
      "source. Get shoal with FetchContent in place of find_package; see docs/guide/custom-model.md.")
  endfunction()
endif()
