find_package(benchmark REQUIRED)

add_executable(shoal_parts
  parts/chains.cpp parts/estimators.cpp parts/limits.cpp parts/readers.cpp)
target_include_directories(shoal_parts PRIVATE .)
# The time that counts is spent in the product and in the loops below.
target_compile_options(shoal_parts PRIVATE -O1)
target_link_libraries(shoal_parts PRIVATE
  shoal_host shoal_cuda_absent benchmark::benchmark benchmark::benchmark_main ZLIB::ZLIB)
pkg_check_modules(openblas IMPORTED_TARGET openblas)
if(openblas_FOUND)
  target_sources(shoal_parts PRIVATE parts/openblas.cpp)
  target_link_libraries(shoal_parts PRIVATE PkgConfig::openblas)
endif()
shoal_compile_together(shoal_parts)

# The loops that find the limits, for each instruction set, and compiled just as its chains are.
foreach(name portable sse4 avx2 avx512 neon)
  set(chains shoal_cpu_${name})
  if(NOT TARGET ${chains})
    continue()
  endif()
  set(objects ${chains}_loops)
  add_library(${objects} OBJECT parts/loops.cpp)
  foreach(property COMPILE_DEFINITIONS COMPILE_OPTIONS INCLUDE_DIRECTORIES)
    set_property(TARGET ${objects} PROPERTY ${property} $<TARGET_PROPERTY:${chains},${property}>)
  endforeach()
  target_include_directories(${objects} PRIVATE .)
  target_sources(shoal_parts PRIVATE $<TARGET_OBJECTS:${objects}>)
  if(name MATCHES "sse|avx")
    set_property(GLOBAL APPEND PROPERTY SHOAL_SIMD_OBJECTS $<TARGET_OBJECTS:${objects}>)
  endif()
endforeach()

if(SHOAL_TESTS)
  enable_testing()
  add_test(NAME Benchmarks.EveryPartRuns COMMAND shoal_parts --benchmark_min_time=0)
  set_tests_properties(Benchmarks.EveryPartRuns PROPERTIES FAIL_REGULAR_EXPRESSION "ERROR OCCURRED")
  add_test(NAME Benchmarks.CheckOfCurvesCanFail
    COMMAND python3 ${CMAKE_CURRENT_SOURCE_DIR}/agreement_test.py)
endif()
