# The SIMD code, the readers, the cluster and the engine, under AddressSanitizer and UBSan. This is a
# second build of them, so it also shows that an algorithm is one header: its catalogue has a toy.
# The other folders come from the usual build, which has never heard of it.
set(catalogue ${PROJECT_SOURCE_DIR}/include/shoal/backend/catalogue.hpp)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${catalogue})
file(READ ${catalogue} text)
string(REPLACE "#pragma once" "#pragma once\n#include \"sanitized/toy.hpp\"" text "${text}")
string(REGEX REPLACE "(AlgorithmList<[^>]*)>" "\\1, Toy>" text "${text}")
file(CONFIGURE OUTPUT with_toy/shoal/backend/catalogue.hpp CONTENT "${text}" @ONLY)

add_library(sanitizers INTERFACE)
target_include_directories(sanitizers INTERFACE ${CMAKE_CURRENT_BINARY_DIR}/with_toy .)
target_compile_definitions(sanitizers INTERFACE SHOAL_SANITIZED)
set(sanitize -g1 -fsanitize=address,undefined -fno-sanitize-recover=all)
target_compile_options(sanitizers INTERFACE -O1)
target_link_options(sanitizers INTERFACE -fsanitize=address,undefined)

add_library(unoptimized INTERFACE)
target_compile_options(unoptimized INTERFACE -O0 ${sanitize})

# This machine's instruction set, and the portable code that it is compared with.
foreach(name portable ${SHOAL_NATIVE_SIMD})
  if(TARGET sanitized_${name})
    continue()
  endif()
  get_target_property(sources shoal_cpu_${name} SOURCES)
  list(TRANSFORM sources PREPEND ${PROJECT_SOURCE_DIR}/kernels/cpu/)
  add_library(sanitized_${name} OBJECT ${sources})
  target_link_libraries(sanitized_${name} PRIVATE sanitizers)
  target_include_directories(sanitized_${name} PRIVATE $<TARGET_PROPERTY:sanitizers,INTERFACE_INCLUDE_DIRECTORIES>)
  foreach(property COMPILE_DEFINITIONS COMPILE_OPTIONS INCLUDE_DIRECTORIES)
    set_property(TARGET sanitized_${name} APPEND PROPERTY ${property}
      $<TARGET_PROPERTY:shoal_cpu_${name},${property}>)
  endforeach()
  if(name STREQUAL SHOAL_NATIVE_SIMD)
    # Optimizing it under the sanitizers would take minutes.
    target_link_libraries(sanitized_${name} PRIVATE unoptimized)
  endif()
  shoal_compile_together(sanitized_${name})
  list(APPEND simd_targets sanitized_${name})
endforeach()

# Only what the tests spend their time in is optimized.
shoal_host_sources(sources data)
add_library(sanitized_product OBJECT ${sources})
target_compile_options(sanitized_product PRIVATE ${sanitize})
target_link_libraries(sanitized_product PRIVATE sanitizers shoal_dependencies)
shoal_compile_together(sanitized_product)

shoal_host_sources(sources cluster config engine)
list(TRANSFORM SHOAL_CPU_SOURCES PREPEND ${PROJECT_SOURCE_DIR}/kernels/cpu/ OUTPUT_VARIABLE cpu_sources)
add_executable(sanitized_tests ${sources} ${cpu_sources} ../kernels/lock_step/script.cpp
  encoding_test.cpp examine_test.cpp filters_test.cpp formats_test.cpp round_trip_test.cpp text_table_test.cpp
  arff_test.cpp other_formats_test.cpp workbook_test.cpp
  resuming/cluster_test.cpp sparse_test.cpp sanitized/simd_test.cpp sanitized/toy_test.cpp)
string(TOUPPER ${SHOAL_NATIVE_SIMD} upper)
target_compile_definitions(sanitized_tests PRIVATE SHOAL_HAS_${upper})
target_link_libraries(sanitized_tests PRIVATE
  sanitizers unoptimized sanitized_product ${simd_targets} shoal_host GTest::gmock GTest::gtest_main)
if(NOT TARGET CUDA::cudart_static)
  target_link_libraries(sanitized_tests PRIVATE shoal_cuda_absent)
endif()
shoal_compile_together(sanitized_tests)
shoal_register_tests(sanitized_tests TEST_PREFIX asan.)
