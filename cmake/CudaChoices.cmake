# What to ask of nvcc. These functions look at no machine, so tests/cuda_choices_test.cmake can try any.
# sm_86 serves sm_89: CUDA 13.0 gives the networks' kernels the same instructions for both.

# Sets `result` to a list for CMAKE_CUDA_ARCHITECTURES, in which "-real" leaves out the PTX.
# `known` is the output of nvcc --list-gpu-code, and `cards` has the compute capability of each GPU.
function(shoal_choose_architectures result known cards)
  string(REGEX MATCHALL "[0-9]+" known "${known}")
  list(SORT known COMPARE NATURAL)
  string(REPLACE "." "" cards "${cards}")
  string(REGEX MATCHALL "[0-9]+" cards "${cards}")

  # A card's own code; for one that nvcc does not know, the nearest below, whose PTX it can compile.
  set(chosen "")
  foreach(card IN LISTS cards)
    set(nearest "")
    foreach(architecture IN LISTS known)
      if(architecture GREATER_EQUAL 75 AND architecture LESS_EQUAL card)
        set(nearest ${architecture})
      endif()
    endforeach()
    list(APPEND chosen ${nearest})
  endforeach()
  list(REMOVE_DUPLICATES chosen)
  list(SORT chosen COMPARE NATURAL)

  # With no card to go by, every card. Code runs on the later cards of its major version, but
  # sm_86 has twice the float32 units that sm_80's is scheduled for. sm_110 exists only on Arm.
  if(NOT chosen)
    list(FILTER known INCLUDE REGEX "^(75|80|86|90|[1-9][0-9]0)$")
    if(NOT CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
      list(REMOVE_ITEM known 110)
    endif()
    list(JOIN known "-real;" chosen)
  endif()
  set(${result} "${chosen}" PARENT_SCOPE)
endfunction()

function(shoal_choose_nvcc_flags result version)
  # Quick division and roots are within 2 ulp. Without -Werror, nvcc would only warn of a function
  # that lacks SHOAL_FUNCTION, and drop its calls from the kernels. Thrust then works in each
  # thread's own stream, as the kernels do.
  set(flags --expt-relaxed-constexpr -prec-div=false -prec-sqrt=false --threads=0
    -Werror=cross-execution-space-call -Xfatbin=-compress-all --default-stream=per-thread)
  # This mode needs a driver for CUDA 12.4, which a build with CUDA 12 must not ask for.
  if(version VERSION_GREATER_EQUAL 13)
    list(APPEND flags --compress-mode=size)
  endif()
  set(${result} "${flags}" PARENT_SCOPE)
endfunction()
