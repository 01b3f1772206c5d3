add_library(shoal_flow STATIC
  assumptions.cpp batch_law.cpp choose_grid.cpp entropy_terms.cpp flow.cpp flow_curves.cpp
  flow_plan.cpp grid.cpp grid_warnings.cpp moves.cpp noise.cpp noisy_step.cpp plain_step.cpp
  poisson_mixer.cpp potential.cpp prior_step.cpp smoothness.cpp time_panels.cpp)
target_link_libraries(shoal_flow PUBLIC shoal_host)
shoal_compile_together(shoal_flow)
