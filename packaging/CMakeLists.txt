# The install rules (docs/guide/install.md).
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)
# Builds all that is installed, and no tests.
add_custom_target(shoal_installed ALL)
add_dependencies(shoal_installed shoal shoal_library shoal_theory)

install(TARGETS shoal)
if(TARGET shoal_mpi)
  add_dependencies(shoal_installed shoal_mpi)
  # Where the program looks, whatever the system calls its folder of libraries.
  cmake_path(SET modules NORMALIZE ${CMAKE_INSTALL_BINDIR}/../lib/shoal)
  install(TARGETS shoal_mpi LIBRARY DESTINATION ${modules})
endif()

# Boost and the internal headers serve only to compile shoal_theory, so its users need neither.
set_target_properties(shoal_theory PROPERTIES
  EXPORT_NAME theory INTERFACE_LINK_LIBRARIES $<BUILD_INTERFACE:shoal_core>)
target_compile_features(shoal_theory INTERFACE cxx_std_20)
install(TARGETS shoal_library shoal_theory EXPORT shoal
  INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
foreach(header data_table errors external_model finding outcomes progress shoal theory)
  install(FILES ../include/shoal/${header}.hpp DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/shoal)
endforeach()

set(cmake_folder ${CMAKE_INSTALL_LIBDIR}/cmake/shoal)
install(EXPORT shoal NAMESPACE shoal:: FILE shoal-targets.cmake DESTINATION ${cmake_folder})
write_basic_package_version_file(shoal-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES shoal-config.cmake ${CMAKE_CURRENT_BINARY_DIR}/shoal-config-version.cmake
  DESTINATION ${cmake_folder})

# As in the source tree, so that links and data paths hold.
set(docs ${CMAKE_INSTALL_DATAROOTDIR}/doc/shoal)
install(FILES ../README.md ../LICENSE DESTINATION ${docs})
install(DIRECTORY ../docs ../examples DESTINATION ${docs}
  REGEX "/examples/(.*/)?(mnist|build[^/]*|shoal-runs)$" EXCLUDE)
install(FILES copyright DESTINATION ${docs})

if(CMAKE_CROSSCOMPILING AND NOT CMAKE_CROSSCOMPILING_EMULATOR)
  message(STATUS "No manual page or completions: they are made by running the program")
else()
  find_package(Python3 3.9 REQUIRED COMPONENTS Interpreter)
  set(made ${CMAKE_CURRENT_BINARY_DIR})
  add_custom_command(OUTPUT options.md shoal.1.gz shoal.bash shoal.zsh shoal.fish
    COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/write_manuals.py ${made}
      ${CMAKE_CROSSCOMPILING_EMULATOR} $<TARGET_FILE:shoal>
    DEPENDS shoal completions.py manual_page.py options_page.py program_help.py write_manuals.py
    COMMENT "Writing the manual page and the completions" VERBATIM)
  add_custom_target(shoal_manuals DEPENDS shoal.1.gz shoal.bash shoal.zsh shoal.fish)
  add_dependencies(shoal_installed shoal_manuals)

  set(share ${CMAKE_INSTALL_DATAROOTDIR})
  install(FILES ${made}/shoal.1.gz DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
  install(FILES ${made}/shoal.bash DESTINATION ${share}/bash-completion/completions RENAME shoal)
  install(FILES ${made}/shoal.zsh DESTINATION ${share}/zsh/site-functions RENAME _shoal)
  install(FILES ${made}/shoal.fish DESTINATION ${share}/fish/vendor_completions.d)
endif()

if(PROJECT_IS_TOP_LEVEL)
  include(Packages.cmake)
endif()
