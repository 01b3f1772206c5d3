# A project of its own, since libFuzzer needs clang. ./dev fuzz builds and runs it.
cmake_minimum_required(VERSION 3.25)
project(shoal_fuzz LANGUAGES CXX)
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

find_package(Eigen3 3.4 REQUIRED)
find_package(FastFloat REQUIRED)
find_package(fmt 9 REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(TBB 2021 REQUIRED)
find_package(ZLIB REQUIRED)
pkg_check_modules(libraries REQUIRED IMPORTED_TARGET expat libzip libutf8proc)

set(root ${CMAKE_CURRENT_SOURCE_DIR}/../..)
set(SHOAL_EXAMPLE_CSV "")
configure_file(${root}/host/data/example.cpp.in example.cpp @ONLY)
file(GLOB sources CONFIGURE_DEPENDS ${root}/host/data/*.cpp ${root}/host/base/symmetric.cpp
  ${root}/kernels/cpu/memory.cpp)
list(FILTER sources EXCLUDE REGEX "/synthetic.cpp$")

set(sanitizers -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all)
add_library(readers STATIC ${sources} ${CMAKE_CURRENT_BINARY_DIR}/example.cpp exercise.cpp)
target_include_directories(readers PUBLIC ${root}/host ${root}/include ${root}/kernels)
target_compile_definitions(readers PUBLIC _GLIBCXX_ASSERTIONS)
target_compile_options(readers PUBLIC
  -O1 -gline-tables-only -Wno-deprecated-declarations -fsanitize=fuzzer-no-link ${sanitizers})
target_link_options(readers PUBLIC -fsanitize=fuzzer ${sanitizers})
target_link_libraries(readers PUBLIC
  Eigen3::Eigen FastFloat::fast_float fmt::fmt PkgConfig::libraries TBB::tbb ZLIB::ZLIB)

foreach(reader table libsvm numpy idx workbook arff)
  add_executable(fuzz_${reader} fuzz_${reader}.cpp)
  target_link_libraries(fuzz_${reader} PRIVATE readers)
endforeach()
