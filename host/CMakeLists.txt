set(example ${PROJECT_SOURCE_DIR}/examples/data/wdbc.csv)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${example})
file(READ ${example} SHOAL_EXAMPLE_CSV)
configure_file(data/example.cpp.in example.cpp @ONLY)

include(report/page/Page.cmake)
shoal_embed_page(page.cpp)

set(version_source ${CMAKE_CURRENT_BINARY_DIR}/version.cpp)
add_custom_target(shoal_version
  COMMAND ${CMAKE_COMMAND} -DSOURCE=${PROJECT_SOURCE_DIR} -DOUTPUT=${version_source}
    -DSHOAL_VERSION=${PROJECT_VERSION} -P ${PROJECT_SOURCE_DIR}/cmake/WriteVersion.cmake
  BYPRODUCTS ${version_source} COMMENT "Reading the commit" VERBATIM)

# Public: shoal/theory.hpp.
add_library(shoal_theory STATIC bounds/poisson_law.cpp bounds/theory.cpp)
add_library(shoal::theory ALIAS shoal_theory)
target_include_directories(shoal_theory PRIVATE .)
target_link_libraries(shoal_theory PUBLIC shoal_core PRIVATE Boost::headers)

# Whoever links this also links one CUDA back end: the real one, the stand-in, or the absent one.
add_library(shoal_host STATIC
  bounds/certificate.cpp bounds/gaussian_kl.cpp bounds/kl_inverse.cpp bounds/lower_limit.cpp
  data/arrangement.cpp data/array.cpp data/column_names.cpp data/columns.cpp data/copies.cpp
  data/csv.cpp data/dataset.cpp data/dates.cpp data/element.cpp data/encode.cpp data/encoding.cpp
  data/examine.cpp data/header.cpp data/idx.cpp data/input_file.cpp data/key_column.cpp
  data/layout.cpp data/leaks.cpp data/libsvm.cpp data/lines.cpp data/numbers.cpp data/numpy_archive.cpp
  data/numpy_header.cpp data/raw_table.cpp data/read_table.cpp data/separator.cpp data/synthetic.cpp
  data/table_builder.cpp data/targets.cpp data/text.cpp data/text_table.cpp
  estimates/binned.cpp estimates/exact_kl.cpp estimates/gaussian_fit.cpp estimates/prior_law.cpp
  estimates/sample_kl.cpp
  report/curves.cpp report/destination.cpp report/npz.cpp report/output_folder.cpp report/page_densities.cpp
  report/page_json.cpp report/page_run.cpp report/report.cpp report/saved_curves.cpp
  report/saved_result.cpp report/guarantee.cpp report/verdict.cpp report/own_files.cpp
  resume/checkpoint_file.cpp resume/digest.cpp resume/journal.cpp resume/problem_bytes.cpp
  run/agreement.cpp run/algorithm_plan.cpp run/analysis.cpp run/bench.cpp run/block_queue.cpp
  run/combinations.cpp
  run/data_json.cpp run/density_arrays.cpp run/density_pilot.cpp run/density_plan.cpp run/device.cpp
  run/envelope.cpp run/estimate_columns.cpp run/estimate_limits.cpp run/gain_pilot.cpp
  run/findings.cpp run/gradient_check.cpp run/kl_columns.cpp run/least_squares.cpp run/model_plan.cpp
  run/new_rows.cpp run/observe.cpp run/plan.cpp run/pool.cpp run/predict.cpp run/refutation.cpp
  run/row_risks.cpp run/run.cpp run/save.cpp run/saved_run.cpp run/selftest.cpp
  run/settings.cpp run/simulate.cpp run/step.cpp run/step_size_pilot.cpp run/temperature_columns.cpp
  run/true_risk.cpp run/validation.cpp run/warm_start.cpp run/wasserstein.cpp
  search/cost.cpp search/priors.cpp search/rounds.cpp search/search.cpp search/trial.cpp
  search/yardsticks.cpp
  stats/clock_table.cpp stats/symmetric.cpp
  ${CMAKE_CURRENT_BINARY_DIR}/example.cpp ${CMAKE_CURRENT_BINARY_DIR}/page.cpp ${version_source})
shoal_compile_together(shoal_host run/block_queue.cpp run/simulate.cpp)  # which the stand-in tests replace
add_dependencies(shoal_host shoal_version)
target_include_directories(shoal_host PUBLIC .)
target_link_libraries(shoal_host
  PUBLIC shoal_cpu shoal_theory fmt::fmt Threads::Threads
  PRIVATE Boost::headers Eigen3::Eigen FastFloat::fast_float nlohmann_json::nlohmann_json PkgConfig::libzip
    nanoflann::nanoflann PkgConfig::utf8proc PkgConfig::xxhash ZLIB::ZLIB)

add_subdirectory(cluster)
add_subdirectory(flow)

add_library(shoal_cli STATIC
  cli/bench_command.cpp cli/certify_command.cpp cli/certify_options.cpp cli/command_line.cpp
  cli/config_file.cpp
  cli/console.cpp cli/facts.cpp cli/flow_command.cpp cli/flow_files.cpp cli/flow_options.cpp
  cli/flow_summary.cpp cli/job.cpp cli/option_table.cpp cli/options.cpp cli/plan_summary.cpp
  cli/predict_command.cpp cli/program.cpp cli/progress_bar.cpp cli/reading_summary.cpp
  cli/repeat_command.cpp cli/report_command.cpp cli/resume_command.cpp cli/run_command.cpp
  cli/search_summary.cpp cli/selftest_command.cpp cli/summary.cpp cli/sweep_command.cpp
  cli/sweep_files.cpp cli/sweep_grid.cpp cli/sweep_summary.cpp cli/terminal_plot.cpp cli/value.cpp
  cli/overwrite.cpp cli/run_folder.cpp cli/sweep_folder.cpp)
target_link_libraries(shoal_cli
  PUBLIC shoal_host shoal_cuda
  PRIVATE shoal_cluster shoal_flow CLI11::CLI11 nlohmann_json::nlohmann_json tomlplusplus::tomlplusplus)

shoal_compile_together(shoal_cli)

add_executable(shoal cli/main.cpp)
target_link_libraries(shoal PRIVATE shoal_cli)
set_target_properties(shoal PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
