find_package(GTest REQUIRED)
include(GoogleTest)

# Test code spends its time in the product, so optimizing it would only slow the build. Those tests
# that compute their own oracles, or hold the emulator, ask for -O1.
function(shoal_add_test_program name)
  add_executable(${name} ${ARGN})
  target_compile_options(${name} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-O0>)
  target_link_libraries(${name} PRIVATE shoal_host GTest::gmock GTest::gtest_main)
endfunction()

function(shoal_register_tests name)
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES
    ${ARGN} PROPERTIES TIMEOUT 600)
endfunction()

shoal_add_test_program(library_tests
  algorithms_test.cpp bounds_test.cpp chain_test.cpp clocks_test.cpp coverage_test.cpp data_test.cpp
  cuda_advice_test.cpp densities_test.cpp estimates_test.cpp groups_test.cpp refutation_test.cpp
  ledger_test.cpp lock_step_test.cpp metropolis_test.cpp mixture_test.cpp model_test.cpp custom_model_test.cpp
  random_test.cpp search_test.cpp share_tasks_test.cpp simulate_test.cpp synthetic_test.cpp
  theory_test.cpp warm_start_test.cpp underdamped_test.cpp optimizer_test.cpp one_model_test.cpp
  hold_out_test.cpp certify_coverage_test.cpp)
target_link_libraries(library_tests PRIVATE shoal_cuda_absent Boost::headers TBB::tbb)
target_compile_options(library_tests PRIVATE -O1)
shoal_compile_together(library_tests)
shoal_register_tests(library_tests)

shoal_add_test_program(program_tests
  certify_test.cpp cli_test.cpp flow_chains_test.cpp flow_command_test.cpp flow_test.cpp images_test.cpp
  input_test.cpp inputs_test.cpp predict_test.cpp program.cpp reference_test.cpp refusal_test.cpp repeat_command_test.cpp
  saved_tables_test.cpp model_card_test.cpp
  claims_test.cpp ordinary_files_test.cpp report_test.cpp sweep_test.cpp terminal_plot_test.cpp)
target_link_libraries(program_tests PRIVATE shoal_cuda_absent)
target_compile_definitions(program_tests PRIVATE
  SHOAL_PROGRAM="$<TARGET_FILE:shoal>" SHOAL_REFERENCE="${CMAKE_CURRENT_SOURCE_DIR}/reference"
  SHOAL_EXAMPLES="${PROJECT_SOURCE_DIR}/examples" SHOAL_POISSON="$<TARGET_FILE:poisson>")
add_dependencies(program_tests shoal)
shoal_compile_together(program_tests)
shoal_register_tests(program_tests)

add_subdirectory(../examples/poisson poisson)
add_dependencies(program_tests poisson)

# The tests give mpirun options that only Open MPI's has.
set(mpirun "")
if(TARGET shoal_mpi AND MPIEXEC_EXECUTABLE)
  execute_process(COMMAND ${MPIEXEC_EXECUTABLE} --version OUTPUT_VARIABLE banner ERROR_QUIET)
  if(banner MATCHES "Open ?(MPI|RTE)")
    set(mpirun ${MPIEXEC_EXECUTABLE})
  endif()
endif()
shoal_add_test_program(resuming_tests program.cpp
  resuming/journal_test.cpp resuming/mpi_test.cpp resuming/resume_test.cpp
  resuming/stored_test.cpp resuming/keeping_test.cpp resuming/watchdog_test.cpp)
target_link_libraries(resuming_tests PRIVATE shoal_cuda_absent nlohmann_json::nlohmann_json)
get_target_property(program_paths program_tests COMPILE_DEFINITIONS)
target_compile_definitions(resuming_tests PRIVATE ${program_paths} SHOAL_MPIRUN="${mpirun}")
add_dependencies(resuming_tests shoal poisson)
shoal_compile_together(resuming_tests)
shoal_register_tests(resuming_tests)

find_program(SHOAL_SYSTEM_PYTHON python3 HINTS /usr/bin REQUIRED)  # which has Debian's Selenium
add_test(NAME Report.InABrowser
  COMMAND ${SHOAL_SYSTEM_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/browser/run.py $<TARGET_FILE:shoal>)
set_tests_properties(Report.InABrowser PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 600)

get_property(simd_objects GLOBAL PROPERTY SHOAL_SIMD_OBJECTS)
if(simd_objects)
  add_test(NAME Simd.TargetsShareNoCode COMMAND ${CMAKE_COMMAND} -DNM=${CMAKE_NM}
    "-DOBJECTS=${simd_objects}" -P ${CMAKE_CURRENT_SOURCE_DIR}/check_simd_symbols.cmake)
endif()

add_test(NAME Layers.IncludeOnlyWhatIsBelow COMMAND python3 ${CMAKE_CURRENT_SOURCE_DIR}/layers_test.py)
add_test(NAME CudaChoices.SuitEachToolkitAndMachine
  COMMAND ${CMAKE_COMMAND} -P ${CMAKE_CURRENT_SOURCE_DIR}/cuda_choices_test.cmake)
add_test(NAME GpuCheck.KeepsToItsTime COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/gpu_check_time_test.sh)

include(sanitized/Sanitized.cmake)

if(NOT TARGET CUDA::cudart_static)
  return()
endif()

# These skip themselves where there is no GPU.
add_library(neuron_kernels OBJECT neuron_kernels.cu)
target_link_libraries(neuron_kernels PRIVATE shoal_cuda)
set(cuda_tests cuda_test.cpp cuda_lock_step_test.cpp cuda_waves_test.cpp)
shoal_add_test_program(gpu_tests ${cuda_tests} gpu_libraries_test.cu)
target_link_libraries(gpu_tests PRIVATE neuron_kernels shoal_cuda)
shoal_compile_together(gpu_tests)
shoal_register_tests(gpu_tests TEST_PREFIX gpu.)
add_test(NAME GpuCheck.FolderRunsElsewhereAndFailsWithoutAGpu
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/gpu_check_test.sh ${PROJECT_BINARY_DIR})
add_test(NAME KernelCheck.FindsLocalMemory
  COMMAND ${CMAKE_COMMAND} -E env PYTHONPATH=${PROJECT_SOURCE_DIR}/tools NVCC=${CMAKE_CUDA_COMPILER}
    python3 ${CMAKE_CURRENT_SOURCE_DIR}/check_kernels_test.py)

add_library(unmarked_function OBJECT EXCLUDE_FROM_ALL unmarked_function.cu)
target_link_libraries(unmarked_function PRIVATE shoal_cuda)
add_test(NAME CustomModel.AnUnmarkedFunctionDoesNotCompile
  COMMAND ${CMAKE_COMMAND} --build ${PROJECT_BINARY_DIR} --target unmarked_function)
set_tests_properties(CustomModel.AnUnmarkedFunctionDoesNotCompile PROPERTIES
  PASS_REGULAR_EXPRESSION "error[^\n]*calling a __host__ function[^\n]*loss")

list(TRANSFORM CUDAToolkit_INCLUDE_DIRS APPEND /cccl OUTPUT_VARIABLE cccl_since_cuda_13)
set(toolkit_headers ${CUDAToolkit_INCLUDE_DIRS} ${cccl_since_cuda_13})
target_sources(library_tests PRIVATE curand_test.cpp)
target_include_directories(library_tests SYSTEM PRIVATE ${toolkit_headers})

file(GLOB cuda_sources CONFIGURE_DEPENDS ../kernels/cuda/*.cu)
set_source_files_properties(${cuda_sources} PROPERTIES LANGUAGE CXX UNITY_GROUP cuda)
list(APPEND cuda_sources emulator/cublas.cpp emulator/machine.cpp emulator/platform.cpp)

# It stands in for cuBLAS.
pkg_check_modules(openblas REQUIRED IMPORTED_TARGET openblas)

function(shoal_use_emulator target)
  target_sources(${target} PRIVATE ${ARGN})
  target_include_directories(${target} BEFORE PRIVATE emulator)
  target_link_libraries(${target} PRIVATE PkgConfig::openblas)
  target_include_directories(${target} SYSTEM PRIVATE ${toolkit_headers})
  target_compile_definitions(${target} PRIVATE
    SHOAL_EMULATOR THRUST_DEVICE_SYSTEM=THRUST_DEVICE_SYSTEM_CPP)
endfunction()

# The whole program, for `./dev emulate`. Its own objects take the place of shoal_cuda's.
add_executable(shoal_emulated EXCLUDE_FROM_ALL ../host/cli/main.cpp)
target_link_libraries(shoal_emulated PRIVATE shoal_cli)
target_compile_options(shoal_emulated PRIVATE -O1)
shoal_use_emulator(shoal_emulated ${cuda_sources})

# The CUDA back end on host threads, under each sanitizer.
set(emulator_tests ${cuda_tests} emulator/lock_step_test.cpp emulator/machine_test.cpp emulator/neuron_kernels.cpp)
shoal_use_emulator(sanitized_product ${cuda_sources})
shoal_use_emulator(sanitized_tests ${emulator_tests} sanitized/toy_gpu_test.cpp)
shoal_compile_together(sanitized_tests)

shoal_host_sources(engine engine)
shoal_add_test_program(race_tests ${emulator_tests} ${engine} simulate_test.cpp emulator/suppressions.cpp)
shoal_use_emulator(race_tests ${cuda_sources})
shoal_compile_together(race_tests)
target_compile_options(race_tests PRIVATE -O1 -fsanitize=thread)
target_link_options(race_tests PRIVATE -fsanitize=thread)
shoal_register_tests(race_tests TEST_PREFIX tsan.)
