#include "cuda/backend.hpp"

extern "C" const fourcorner::CudaPlugin fourcorner_cuda_plugin{fourcorner::gpu::list_gpus,
                                                               fourcorner::gpu::make_backend,
                                                               fourcorner::gpu::make_fft_backend,
                                                               fourcorner::gpu::jpeg_library,
                                                               fourcorner::gpu::make_volume_backend,
                                                               fourcorner::gpu::make_volume_motion,
                                                               fourcorner::gpu::download,
                                                               fourcorner::gpu::free_bytes};
