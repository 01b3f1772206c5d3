# Their code is compiled in, so their notices travel with the binaries.
set(compiled_in libcereal libcli11 libeigen3 libfast-float libhwy libnanoflann libxxhash nlohmann-json3)
list(TRANSFORM compiled_in APPEND -dev)
# A wheel also holds these shared libraries.
set(held_in_a_wheel libbz2-1.0 libfmt-dev libssl3 libssl3t64 libtbb-dev libtomlplusplus-dev
  libutf8proc-dev libzip-dev)

function(shoal_copy_notices folder)
  foreach(package IN LISTS ARGN)
    if(EXISTS /usr/share/doc/${package}/copyright)
      configure_file(/usr/share/doc/${package}/copyright ${folder}/${package} COPYONLY)
    endif()
  endforeach()
endfunction()
