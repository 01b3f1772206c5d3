# An object built for AVX2, say, may export only names that have its own namespace in them. The linker
# keeps one copy of any other, and could hand that copy to a CPU that cannot run it.
if(NOT OBJECTS)
  message(FATAL_ERROR "No objects were given")
endif()
foreach(object IN LISTS OBJECTS)
  string(REGEX MATCH "shoal_cpu_([a-z0-9]+)" folder "${object}")
  set(own_namespace "${CMAKE_MATCH_1}")
  execute_process(COMMAND ${NM} --defined-only --extern-only ${object}
    OUTPUT_VARIABLE symbols COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX REPLACE "[^\n]*[0-9]${own_namespace}[0-9][^\n]*\n" "" others "${symbols}")
  if(NOT symbols OR others)
    message(FATAL_ERROR "${object} exports names that other targets share:\n${others}")
  endif()
endforeach()
