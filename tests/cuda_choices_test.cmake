# The architectures and flags that a build picks, for toolkits and machines that are not here.
cmake_minimum_required(VERSION 3.25)
include(${CMAKE_CURRENT_LIST_DIR}/../cmake/CudaChoices.cmake)

set(cuda_12_0 "sm_50\nsm_70\nsm_72\nsm_75\nsm_80\nsm_86\nsm_87\nsm_89\nsm_90\n")
set(cuda_13_0 "sm_75\nsm_80\nsm_86\nsm_87\nsm_88\nsm_89\nsm_90\nsm_100\nsm_110\nsm_103\nsm_120\nsm_121\n")

function(expect toolkit cards)
  shoal_choose_architectures(chosen "${${toolkit}}" "${cards}")
  if(NOT chosen STREQUAL "${ARGN}")
    message(SEND_ERROR "${toolkit} and the cards '${cards}' gave ${chosen}, not ${ARGN}")
  endif()
endfunction()

expect(cuda_13_0 "" 75-real 80-real 86-real 90-real 100-real 120)
expect(cuda_12_0 "" 75-real 80-real 86-real 90)
expect(cuda_12_0 "6.1\n" 75-real 80-real 86-real 90)
expect(cuda_13_0 "8.9\n" 89)
expect(cuda_13_0 "6.1\n12.0\n7.5\n[N/A]\n12.0\n" 75 120)
expect(cuda_13_0 "10.3\n" 103)
expect(cuda_12_0 "12.0\n8.6\n" 86 90)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
expect(cuda_13_0 "" 75-real 80-real 86-real 90-real 100-real 110-real 120)

shoal_choose_nvcc_flags(of_12 12.9.86)
shoal_choose_nvcc_flags(of_13 13.0.88)
if(of_12 MATCHES "compress-mode" OR NOT of_13 MATCHES "compress-mode")
  message(SEND_ERROR "--compress-mode belongs to CUDA 13 and later")
endif()
