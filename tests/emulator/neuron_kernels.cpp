// The same source as the GPU tests have, for the host compiler.
#include "../neuron_kernels.cu"  // NOLINT(bugprone-suspicious-include)
