# A project of your own, around one header:
#   cmake -S examples/poisson -B build-poisson && cmake --build build-poisson --parallel
#   build-poisson/poisson run examples/poisson/visits.toml
cmake_minimum_required(VERSION 3.25)
project(poisson LANGUAGES CXX)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

if(NOT COMMAND shoal_add_program)  # shoal's own tests include this folder
  add_subdirectory(../.. shoal EXCLUDE_FROM_ALL)
endif()
shoal_add_program(poisson HEADER poisson.hpp MODEL Poisson)
