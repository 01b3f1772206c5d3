# cpack runs this on the files that it is about to pack.
set(prefix ${CPACK_TEMPORARY_DIRECTORY}${CPACK_PACKAGING_INSTALL_PREFIX})
if(NOT CPACK_INSTALL_CMAKE_PROJECTS)  # a package of the source
  return()
endif()

include(${CMAKE_CURRENT_LIST_DIR}/Notices.cmake)
shoal_copy_notices(${prefix}/share/doc/shoal/notices ${compiled_in})

if(NOT CPACK_GENERATOR STREQUAL "DEB")
  return()
endif()

# Debian's zsh looks in site-functions only under /usr/local.
if(EXISTS ${prefix}/share/zsh)
  file(RENAME ${prefix}/share/zsh/site-functions ${prefix}/share/zsh/vendor-completions)
endif()

# CPack's own search for dependencies would make every user install MPI.
file(GLOB_RECURSE libraries ${prefix}/lib*/libshoal.so.*)
file(GLOB modules ${prefix}/lib/shoal/*.so)
set(scratch ${CPACK_TOPLEVEL_DIRECTORY}/shlibdeps)
file(WRITE ${scratch}/debian/control "")
execute_process(
  COMMAND ${CPACK_SHOAL_SHLIBDEPS} -O -dDepends ${prefix}/bin/shoal ${libraries} -dSuggests ${modules}
  WORKING_DIRECTORY ${scratch} OUTPUT_VARIABLE fields ERROR_VARIABLE complaints)
if(NOT fields MATCHES "shlibs:Depends=([^\n]+)")
  message(FATAL_ERROR "dpkg-shlibdeps found no dependencies:\n${complaints}")
endif()
set(CPACK_DEBIAN_PACKAGE_DEPENDS ${CMAKE_MATCH_1})
if(fields MATCHES "shlibs:Suggests=([^\n]+)")
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS ${CMAKE_MATCH_1})
endif()
