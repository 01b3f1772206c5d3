find_package(GTest REQUIRED)

# It links nothing of shoal but the shared library, as a user's program does.
add_executable(api_tests api_test.cpp)
target_compile_options(api_tests PRIVATE -O0)
target_link_libraries(api_tests PRIVATE shoal::shoal GTest::gmock GTest::gtest_main)
target_compile_definitions(api_tests PRIVATE
  SHOAL_PROGRAM="$<TARGET_FILE:shoal>" SHOAL_EXAMPLES="${PROJECT_SOURCE_DIR}/examples")
add_dependencies(api_tests shoal)
shoal_register_tests(api_tests)

add_test(NAME Api.ExportsNothingElse
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/exports_test.sh ${CMAKE_NM} $<TARGET_FILE:shoal_library>)

add_subdirectory(../../examples/library library)

if(SHOAL_INSTALL)
  add_test(NAME Manuals.DevOptionsHasBeenRun
    COMMAND diff ${PROJECT_SOURCE_DIR}/docs/reference/options.md ${PROJECT_BINARY_DIR}/packaging)
  add_test(NAME Manuals.CoverEveryOptionAndComplete
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/manuals_test.sh $<TARGET_FILE:shoal>
      ${PROJECT_BINARY_DIR}/packaging)
  set_tests_properties(Manuals.CoverEveryOptionAndComplete PROPERTIES
    SKIP_RETURN_CODE 77 TIMEOUT 300)
endif()
