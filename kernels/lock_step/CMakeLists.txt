add_library(shoal_lock_step STATIC script.cpp)
target_link_libraries(shoal_lock_step PUBLIC shoal_core)
