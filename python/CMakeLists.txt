# The module shoal._core. A wheel holds it beside the sources; a developer's build folder gets links
# to those, so that PYTHONPATH=build/python imports the package.
find_package(Python 3.11 COMPONENTS Interpreter Development.Module)
if(NOT Python_FOUND)
  message(FATAL_ERROR "shoal's build lacks Python 3.11 or later with its headers. On Debian or "
    "Ubuntu, run:\n  sudo apt-get install python3-dev")
endif()
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(_core NB_SUPPRESS_WARNINGS binding/module.cpp binding/model.cpp binding/tables.cpp)
target_compile_options(nanobind-static PRIVATE -Wno-shadow)
target_link_libraries(_core PRIVATE shoal_cli)
target_link_options(_core PRIVATE LINKER:--exclude-libs,ALL)
set(package ${CMAKE_CURRENT_BINARY_DIR}/shoal)
set_target_properties(_core PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${package})

if(SKBUILD)
  include(../packaging/Notices.cmake)
  shoal_copy_notices(${package}/notices ${compiled_in} ${held_in_a_wheel})
  install(DIRECTORY ${package}/notices DESTINATION shoal OPTIONAL)
  install(FILES ${nanobind_ROOT}/../../nanobind-${nanobind_VERSION}.dist-info/licenses/LICENSE
    DESTINATION shoal/notices RENAME nanobind OPTIONAL)
  install(TARGETS _core DESTINATION shoal)
  return()
endif()

file(MAKE_DIRECTORY ${package})
file(GLOB modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/shoal shoal/*.py)
foreach(module IN LISTS modules)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/shoal/${module} ${package}/${module} SYMBOLIC)
endforeach()

if(SHOAL_TESTS)
  file(GLOB tests CONFIGURE_DEPENDS tests/test_*.py)
  foreach(test IN LISTS tests)
    cmake_path(GET test STEM name)
    add_test(NAME Python.${name} COMMAND ${Python_EXECUTABLE} -m pytest -q -p no:cacheprovider ${test})
    set_tests_properties(Python.${name} PROPERTIES TIMEOUT 900 COST 100
      ENVIRONMENT "PYTHONPATH=${CMAKE_CURRENT_BINARY_DIR};SHOAL_PROGRAM=${PROJECT_BINARY_DIR}/shoal")
  endforeach()
endif()
