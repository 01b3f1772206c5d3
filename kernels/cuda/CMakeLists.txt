# Always there: for builds without the toolkit, and for tests that need no GPU.
add_library(shoal_cuda_absent STATIC absent.cpp)
target_include_directories(shoal_cuda_absent PUBLIC ..)
target_link_libraries(shoal_cuda_absent PUBLIC shoal_core)

if(NOT TARGET CUDA::cudart_static)
  add_library(shoal_cuda ALIAS shoal_cuda_absent)
  return()
endif()

add_library(shoal_cuda STATIC blas_source.cu cuda_backend.cu cuda_worker.cu density_kernels.cu
  lock_step.cu network_kernels.cu part_sums.cu phase_kernels.cu score_kernels.cu tally_kernels.cu
  team_source.cu external_source.cu)
target_include_directories(shoal_cuda PUBLIC .. gpu)
target_link_libraries(shoal_cuda PUBLIC shoal_core
  PRIVATE shoal_lock_step CUDA::cudart_static ${CMAKE_DL_LIBS})
shoal_choose_nvcc_flags(nvcc_flags ${CMAKE_CUDA_COMPILER_VERSION})
# Public, for the kernels of a user's model.
target_compile_options(shoal_cuda PUBLIC "$<$<COMPILE_LANGUAGE:CUDA>:${nvcc_flags}>")
