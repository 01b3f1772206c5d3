# An object built for AVX2, say, may export nothing but its table of entry points. The linker keeps
# one copy of any other symbol, and could hand that copy to a CPU that cannot run it.
if(NOT OBJECTS)
  message(FATAL_ERROR "No objects were given")
endif()
foreach(object IN LISTS OBJECTS)
  execute_process(COMMAND ${NM} --demangle --defined-only --extern-only ${object}
    OUTPUT_VARIABLE symbols COMMAND_ERROR_IS_FATAL ANY)
  if(NOT symbols MATCHES "^[0-9a-f]+ [DR] shoal::cpu::[a-z0-9]+::kTarget\n$")
    message(FATAL_ERROR "${object} exports more than its entry points:\n${symbols}")
  endif()
endforeach()
