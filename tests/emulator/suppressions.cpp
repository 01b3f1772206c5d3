// ThreadSanitizer cannot see oneTBB's synchronization, as that library is not built with it. So it
// would take any two tasks of a CPU chain for a race. The CUDA back end uses neither.
extern "C" [[gnu::visibility("default")]] const char* __tsan_default_suppressions() {
  return "race:CoreTeam\nrace:libtbb.so\n";
}
