# Added by shoal_add_program, which sets the custom_ variables.
configure_file(main.cpp.in main.cpp @ONLY)
add_executable(${custom_NAME} ${CMAKE_CURRENT_BINARY_DIR}/main.cpp)
target_link_libraries(${custom_NAME} PRIVATE shoal_cli)
set_target_properties(${custom_NAME} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${custom_FOLDER})

include(../Cuda.cmake)
if(TARGET CUDA::cudart_static AND CMAKE_CUDA_COMPILER_LOADED)
  configure_file(kernels.cu.in kernels.cu @ONLY)
  target_sources(${custom_NAME} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/kernels.cu)
  target_compile_definitions(${custom_NAME} PRIVATE SHOAL_CUSTOM_KERNELS)
  set_target_properties(${custom_NAME} PROPERTIES CUDA_STANDARD 20)
endif()

# A program looks for the MPI module beside itself.
if(TARGET shoal_mpi)
  add_custom_command(TARGET ${custom_NAME} POST_BUILD
    COMMAND ${CMAKE_COMMAND} -E copy_if_different $<TARGET_FILE:shoal_mpi> ${custom_FOLDER} VERBATIM)
endif()
