# Most of a small file's time goes into its headers, for the compiler and for clang-tidy alike. So
# up to twelve sources of one folder are compiled as one, and their private names must differ.
option(SHOAL_UNITY "Compile the sources of a folder together" ON)

# Further arguments are sources to leave alone.
function(shoal_compile_together target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${SHOAL_UNITY} UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  list(FILTER sources INCLUDE REGEX "^[a-z_/]+\\.cpp$")
  list(FILTER sources EXCLUDE REGEX "^/")  # generated
  list(REMOVE_ITEM sources ${ARGN} "")
  foreach(source IN LISTS sources)
    get_filename_component(folder ${source} DIRECTORY)
    math(EXPR group "0${count_${folder}} / 12")
    math(EXPR count_${folder} "0${count_${folder}} + 1")
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${folder}${group})
  endforeach()
endfunction()
