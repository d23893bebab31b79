"""The headers that a file needs, from the names that its code uses."""

from __future__ import annotations

from collections.abc import Sequence

_FRAMEWORK = "paddle/fluid/framework"
_INFER_META = "paddle/phi/infermeta"
_FAMILIES = ("backward", "binary", "multiary", "unary")
_HEADERS: dict[str, list[str]] = {
    "std::string": ["<string>"],
    "std::vector": ["<vector>"],
    "std::numeric_limits": ["<limits>"],
    "std::is_same_v": ["<type_traits>"],
    "std::move": ["<utility>"],
    "int64_t": ["<cstdint>"],
    "REGISTER_OPERATOR(": [f"{_FRAMEWORK}/op_registry.h"],
    "framework::OperatorWithKernel": [f"{_FRAMEWORK}/operator.h"],
    "REGISTER_OP_VERSION(": [f"{_FRAMEWORK}/op_version_registry.h"],
    "DECLARE_INFER_SHAPE_FUNCTOR(": [f"{_FRAMEWORK}/infershape_utils.h"],
    "ComplexType(": [f"{_FRAMEWORK}/data_type.h"],
    "framework::VarTypeInference": [f"{_FRAMEWORK}/var_type_inference.h"],
    "phi::TransToPhi": ["paddle/phi/core/compat/convert_utils.h"],
    "experimental::Scalar": ["paddle/phi/common/scalar.h"],
    # The YAML does not say which header declares an infer-meta function.
    "PD_INFER_META(": [
        "paddle/phi/core/infermeta_utils.h",
        *(
            f"{_INFER_META}/{family}.h"
            for family in (*_FAMILIES, "fusion", "nullary", "ternary")
        ),
    ],
    "PD_INFER_META(phi::sparse::": [
        f"{_INFER_META}/sparse/{family}.h" for family in _FAMILIES
    ],
    "(ctx, this)": ["paddle/fluid/operators/generator/get_expected_kernel_func.h"],
    "prim::CompositeGradOpMakerBase": [
        "paddle/fluid/prim/api/composite_backward/composite_backward_api.h",
        "paddle/fluid/prim/utils/static/composite_grad_desc_maker.h",
        "paddle/fluid/prim/utils/static/desc_tensor.h",
    ],
    "PD_REGISTER_": ["paddle/phi/core/compat/op_utils.h"],
    "paddle::small_vector": ["paddle/utils/small_vector.h"],
    "ExtraInfoUtils::": ["paddle/fluid/operators/ops_extra_info.h"],
    "gpu::GetDefaultConvWorkspace": [
        "paddle/phi/backends/gpu/cuda/cudnn_workspace_helper.h"
    ],
}


def includes(code: str, vendor_headers: Sequence[str]) -> str:
    """The `#include` lines: the standard library's, then Paddle's, then a vendor's."""
    code = "".join(code.replace("\\\\", "").replace('\\"', "").split('"')[::2])
    used = sorted(
        {h for name, headers in _HEADERS.items() if name in code for h in headers}
    )
    groups = (
        [path for path in used if path.startswith("<")],
        [path for path in used if not path.startswith("<")],
        [path for path in vendor_headers if code and path not in used],
    )
    return "".join("\n" + "".join(map(_line, group)) for group in groups if group)


def _line(header: str) -> str:
    return f"#include {header}\n" if header[0] == "<" else f'#include "{header}"\n'
