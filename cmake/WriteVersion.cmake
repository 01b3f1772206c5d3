# Runs at every build, and touches OUTPUT only when the commit has changed.
execute_process(COMMAND git describe --always --dirty --abbrev=12 --exclude=*
  WORKING_DIRECTORY ${SOURCE} OUTPUT_VARIABLE SHOAL_COMMIT
  OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
if(NOT SHOAL_COMMIT OR NOT EXISTS ${SOURCE}/.git)
  set(SHOAL_COMMIT unknown)
endif()
configure_file(${SOURCE}/host/base/version.cpp.in ${OUTPUT} @ONLY)
