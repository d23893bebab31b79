"""Compiling CUDA sources on a machine that has nvcc, and a Paddle without CUDA."""

import re
import shutil
from pathlib import Path

import pytest

from tests.support.projects import run

needs_nvcc = pytest.mark.skipif(not shutil.which("nvcc"), reason="it needs nvcc")

# Paddle's headers include those of cuDNN, cuBLAS and other large libraries, which nvcc
# does not come with. A kernel that calls none of them needs only these declarations.
_REPLACED_HEADERS = [
    *(f"{name}.h" for name in ("cublas_v2", "cudnn", "cufft", "curand", "cusparse")),
    *(
        f"paddle/phi/backends/dynload/{name}.h"
        for name in ("cublas", "cudnn", "curand", "cusolver")
    ),
]
_DECLARATIONS = """
#pragma once
#include <cuda.h>
#include <cuda_runtime.h>
enum cublasStatus_t { CUBLAS_STATUS_SUCCESS };
enum cudnnStatus_t { CUDNN_STATUS_SUCCESS };
enum cufftResult_t { CUFFT_SUCCESS };
enum curandStatus_t { CURAND_STATUS_SUCCESS };
enum cusolverStatus_t { CUSOLVER_STATUS_SUCCESS };
enum cusparseStatus_t { CUSPARSE_STATUS_SUCCESS };
enum cudnnActivationMode_t {};
enum cudnnDataType_t {};
enum cudnnPoolingMode_t {};
enum cudnnTensorFormat_t {};
namespace phi::dynload { const char* cudnnGetErrorString(cudnnStatus_t); }
"""


def write_library_headers(folder):
    """Put this folder first on the include path."""
    for name in _REPLACED_HEADERS:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text("#include <declarations.h>\n")
    (folder / "declarations.h").write_text(_DECLARATIONS)


def cuda_home():
    steps = run("nvcc", "--dryrun", "-c", "any.cu", cwd=".").stderr
    return str(Path(re.search(r"\$ _HERE_=(.*)", steps)[1]).parent)
