# The module that a rank loads. All else in this folder is part of shoal_host.
if(SHOAL_MPI)
  set(MPI_CXX_SKIP_MPICXX ON)
  find_package(MPI 3 COMPONENTS CXX QUIET)
endif()
if(NOT SHOAL_MPI OR NOT MPI_CXX_FOUND)
  if(SHOAL_MPI AND NOT SHOAL_MPI STREQUAL "AUTO")
    message(FATAL_ERROR "SHOAL_MPI is on, but no MPI 3 or later was found. "
      "Install one with its headers, or name its compiler with -DMPI_CXX_COMPILER.")
  endif()
  message(STATUS "The build is for one machine: MPI is off, or was not found")
  return()
endif()

add_library(shoal_mpi MODULE mpi_transport.cpp)
target_include_directories(shoal_mpi PRIVATE ..)
target_link_libraries(shoal_mpi PRIVATE MPI::MPI_CXX)
set_target_properties(shoal_mpi PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_dependencies(shoal_host shoal_mpi)
