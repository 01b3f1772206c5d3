set(sources cpu_backend.cpp density_buffer.cpp fused_worker.cpp lock_step_worker.cpp memory.cpp
  row_parts.cpp share_tasks.cpp)
set(SHOAL_CPU_SOURCES ${sources} PARENT_SCOPE)
add_library(shoal_cpu STATIC ${sources})
shoal_compile_together(shoal_cpu)
target_include_directories(shoal_cpu PUBLIC ..)
target_link_libraries(shoal_cpu PUBLIC shoal_core PRIVATE shoal_lock_step fmt::fmt TBB::tbb)

# The best instruction set of this machine.
execute_process(COMMAND ${CMAKE_CXX_COMPILER} -march=native -dM -E -x c++ /dev/null
  OUTPUT_VARIABLE macros ERROR_QUIET)
set(SHOAL_NATIVE_SIMD portable)
foreach(pair neon:__aarch64__ sse4:__SSE4_2__ avx2:__AVX2__ avx512:__AVX512BW__)
  string(REPLACE ":" ";" pair ${pair})
  list(POP_BACK pair macro)
  if(macros MATCHES ${macro})
    set(SHOAL_NATIVE_SIMD ${pair})
  endif()
endforeach()
set(SHOAL_NATIVE_SIMD ${SHOAL_NATIVE_SIMD} PARENT_SCOPE)

# Compiles the chains for one instruction set. supported_targets() tests the CPU for these flags.
function(shoal_add_simd_target name)
  if(SHOAL_NATIVE AND NOT name MATCHES "^(portable|${SHOAL_NATIVE_SIMD})$")  # selftest compares the two
    return()
  endif()
  string(TOUPPER ${name} upper)
  target_compile_definitions(shoal_cpu PRIVATE SHOAL_HAS_${upper})
  set(objects shoal_cpu_${name})
  add_library(${objects} OBJECT densities.cpp one_chain.cpp phases.cpp target.cpp)
  target_link_libraries(${objects} PRIVATE shoal_core)
  target_include_directories(${objects} PRIVATE ..)
  target_compile_definitions(${objects} PRIVATE $<$<STREQUAL:${name},portable>:SHOAL_PORTABLE>)
  # Highway's headers alone: its own dispatch would put its macros into the chain mathematics.
  target_include_directories(${objects} SYSTEM PRIVATE
    $<TARGET_PROPERTY:hwy::hwy,INTERFACE_INCLUDE_DIRECTORIES>)
  target_compile_definitions(${objects} PRIVATE
    SHOAL_TARGET=${name} SHOAL_TARGET_NAME="${name}" NDEBUG
    HWY_COMPILE_ONLY_STATIC HWY_DISABLE_PCLMUL_AES HWY_DISABLE_F16C)
  # Optimized in every build type, so that nothing shared is left out of line.
  target_compile_options(${objects} PRIVATE -O3 -ffp-contract=fast -fno-math-errno ${ARGN})
  # GCC would copy packs in 16-byte pieces, which stalls the loads that follow, and would not
  # interleave independent generators.
  if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND name MATCHES avx)
    target_compile_options(${objects} PRIVATE
      -mmove-max=512 -mstore-max=512 -fschedule-insns -fsched-pressure)
  endif()
  # It would also keep a struct of more than two packs in memory, and stop inlining into a
  # function that holds a few dozen.
  if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
    target_compile_options(${objects} PRIVATE
      --param=sra-max-scalarization-size-Ospeed=2048 --param=large-stack-frame=65536)
  endif()
  target_sources(shoal_cpu PRIVATE $<TARGET_OBJECTS:${objects}>)
  if(ARGN)
    set_property(GLOBAL APPEND PROPERTY SHOAL_SIMD_OBJECTS $<TARGET_OBJECTS:${objects}>)
  endif()
endfunction()

shoal_add_simd_target(portable)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set(avx2_flags -mavx2 -mfma -mbmi -mbmi2)
  shoal_add_simd_target(sse4 -msse4.2)
  shoal_add_simd_target(avx2 ${avx2_flags})
  shoal_add_simd_target(avx512 ${avx2_flags} -mavx512f -mavx512vl -mavx512dq -mavx512bw)
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
  shoal_add_simd_target(neon)
endif()
