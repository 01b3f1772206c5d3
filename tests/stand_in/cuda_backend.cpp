// The real back end's source, given to the host compiler.
#include "cuda/cuda_backend.cu"  // NOLINT(bugprone-suspicious-include)
