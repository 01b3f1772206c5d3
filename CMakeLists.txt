cmake_minimum_required(VERSION 3.25)
project(shoal VERSION 0.1.0 LANGUAGES CXX)

set(SHOAL_CUDA AUTO CACHE STRING "Build the CUDA back end: ON, OFF, or AUTO if nvcc is found")
option(SHOAL_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

find_package(Boost 1.74 CONFIG REQUIRED)
find_package(CLI11 2.1 REQUIRED)
find_package(Eigen3 3.4 REQUIRED)
find_package(FastFloat REQUIRED)
find_package(fmt 9 REQUIRED)
find_package(hwy 1.0.3 REQUIRED)
find_package(nanoflann REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
find_package(tomlplusplus 3.3 REQUIRED)
find_package(ZLIB REQUIRED)
pkg_check_modules(libzip REQUIRED IMPORTED_TARGET GLOBAL libzip>=1.7)  # its CMake files need its tools
pkg_check_modules(utf8proc REQUIRED IMPORTED_TARGET GLOBAL libutf8proc)
include(cmake/Cuda.cmake)
include(cmake/AddProgram.cmake)
include(cmake/CompileTogether.cmake)

# The chain mathematics and the back-end interface. Never build them with -ffast-math: the ledger's
# compensated sums and the search for diverged chains rely on IEEE arithmetic.
add_library(shoal_core INTERFACE)
target_include_directories(shoal_core INTERFACE include)
target_compile_features(shoal_core INTERFACE cxx_std_20)
add_compile_options(
  "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wshadow;-Wno-missing-field-initializers>")

add_subdirectory(kernels/cpu)
add_subdirectory(kernels/cuda)
add_subdirectory(host)

if(SHOAL_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
