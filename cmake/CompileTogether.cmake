# Most of a small file's time goes into its headers, for the compiler and for clang-tidy alike. So
# the sources of one folder are compiled as one, and their private names must differ.
option(SHOAL_UNITY "Compile the sources of a folder together" ON)

function(shoal_compile_together target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${SHOAL_UNITY} UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  list(FILTER sources INCLUDE REGEX "\\.cpp$")
  foreach(source IN LISTS sources)
    cmake_path(ABSOLUTE_PATH source)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()

# Sets `result` to the sources in these folders of host/.
function(shoal_host_sources result)
  list(TRANSFORM ARGN REPLACE ".+" "${PROJECT_SOURCE_DIR}/host/\\0/*.cpp")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${ARGN})
  list(FILTER sources EXCLUDE REGEX "/(main|mpi_transport|poisson_law|theory)\\.cpp$")
  set(${result} ${sources} PARENT_SCOPE)
endfunction()
