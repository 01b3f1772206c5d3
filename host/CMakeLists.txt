set(example ${PROJECT_SOURCE_DIR}/examples/data/wdbc.csv)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${example})
file(READ ${example} SHOAL_EXAMPLE_CSV)
configure_file(data/example.cpp.in example.cpp @ONLY)

include(io/report/page/Page.cmake)
shoal_embed_page(page.cpp)

set(version_source ${CMAKE_CURRENT_BINARY_DIR}/version.cpp)
add_custom_target(shoal_version
  COMMAND ${CMAKE_COMMAND} -DSOURCE=${PROJECT_SOURCE_DIR} -DOUTPUT=${version_source}
    -DSHOAL_VERSION=${PROJECT_VERSION} -P ${PROJECT_SOURCE_DIR}/cmake/WriteVersion.cmake
  BYPRODUCTS ${version_source} COMMENT "Reading the commit" VERBATIM)

# Public: shoal/theory.hpp.
add_library(shoal_theory STATIC bounds/poisson_law.cpp bounds/theory.cpp)
add_library(shoal::theory ALIAS shoal_theory)
target_include_directories(shoal_theory PRIVATE .)
target_link_libraries(shoal_theory PUBLIC shoal_core PRIVATE Boost::headers)

add_library(shoal_dependencies INTERFACE)
target_include_directories(shoal_dependencies INTERFACE . ../kernels)
target_link_libraries(shoal_dependencies INTERFACE
  shoal_theory Boost::headers Eigen3::Eigen FastFloat::fast_float fmt::fmt nanoflann::nanoflann
  nlohmann_json::nlohmann_json PkgConfig::libzip PkgConfig::utf8proc PkgConfig::xxhash TBB::tbb
  EXPAT::EXPAT Threads::Threads tomlplusplus::tomlplusplus ZLIB::ZLIB ${CMAKE_DL_LIBS})

# A run spends next to no time in these folders, and optimizing them would double their build.
shoal_host_sources(sources cluster config io search workflows)
add_library(shoal_workflows OBJECT ${sources})
target_link_libraries(shoal_workflows PRIVATE shoal_dependencies)

add_library(shoal_generated STATIC
  ${CMAKE_CURRENT_BINARY_DIR}/example.cpp ${CMAKE_CURRENT_BINARY_DIR}/page.cpp ${version_source})
target_include_directories(shoal_generated PRIVATE .)
target_link_libraries(shoal_generated PRIVATE shoal_core)
add_dependencies(shoal_generated shoal_version)

# Whoever links this also links one CUDA back end: the real one, the emulator, or the absent one.
shoal_host_sources(sources analysis base bounds data engine estimates flow plan stats)
add_library(shoal_host STATIC ${sources})
target_link_libraries(shoal_host PUBLIC shoal_cpu shoal_dependencies shoal_generated PRIVATE shoal_workflows)
shoal_compile_together(shoal_host)

add_subdirectory(cluster)

shoal_host_sources(sources api)
add_library(shoal_api OBJECT ${sources})
target_link_libraries(shoal_api PRIVATE shoal_dependencies)

# The program holds the library's objects, so that it runs wherever it is copied.
shoal_host_sources(sources cli)
add_library(shoal_cli STATIC ${sources} $<TARGET_OBJECTS:shoal_api>)
target_link_libraries(shoal_cli PUBLIC shoal_host shoal_cuda PRIVATE CLI11::CLI11)
foreach(target shoal_workflows shoal_api shoal_cli)
  target_compile_options(${target} PRIVATE $<$<NOT:$<CONFIG:Debug>>:-O1>)
  shoal_compile_together(${target})
endforeach()

add_executable(shoal cli/main.cpp)
target_link_libraries(shoal PRIVATE shoal_cli)
set_target_properties(shoal PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
