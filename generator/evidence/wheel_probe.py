"""Writes what the installed Paddle registers, as JSON, to the file that is named.

Another interpreter runs this file, so it imports nothing of opgen's, and uses only
what Python 3.8 has. Further arguments are the names of PIR ops to look for.
"""

from __future__ import annotations

import json
import sys
from importlib import import_module
from typing import Any

# The framework adds these to every op.
_COMMON = (
    "op_role",
    "op_role_var",
    "op_namescope",
    "op_callstack",
    "op_device",
    "with_quant_attr",
)
_FLAGS = ("duplicable", "dispensable", "intermediate", "extra")


def _slot(var: Any) -> dict[str, Any]:
    return {"name": var.name, "flags": [flag for flag in _FLAGS if getattr(var, flag)]}


def _op(core: Any, messages: Any, proto: Any) -> dict[str, Any]:
    defaults = core.get_op_attrs_default_value(proto.type.encode())
    return {
        "inputs": [_slot(var) for var in proto.inputs],
        "outputs": [_slot(var) for var in proto.outputs],
        "attrs": [
            {
                "name": attr.name,
                "type": messages.AttrType.Name(attr.type),
                "support_tensor": attr.support_tensor,
                "is_extra": attr.extra,
                "has_default": attr.name in defaults,
                "default": defaults.get(attr.name),
            }
            for attr in proto.attrs
            if attr.name not in _COMMON
        ],
        "extra_attrs": core.get_op_extra_attrs(proto.type),
        "has_grad": core.has_non_empty_grad_op_maker(proto.type),
    }


def _has_pir_op(paddle: Any, core: Any, name: str, path: str) -> bool:
    """Paddle lists no PIR ops, but an unknown one has no name after it is loaded."""
    if not hasattr(core, "deserialize_pir_program"):
        return False
    op = {"#": name.replace("pd_op", "1"), "A": [], "I": [], "O": [], "OA": []}
    region = {"#": "region_0", "blocks": [{"#": "block_0", "args": [], "ops": [op]}]}
    heading = {"magic": "pir", "trainable": True, "version": 1}
    with open(path, "w", encoding="utf-8") as file:
        json.dump({"base_code": heading, "program": {"regions": [region]}}, file)
    program = paddle.pir.Program()
    try:
        core.deserialize_pir_program(path, program)
    except Exception:  # only an op that it knows can be malformed
        return True
    return bool(program.global_block().ops[0].name())


def _registered(pir_ops: list[str], scratch: str) -> dict[str, Any]:
    paddle = import_module("paddle")
    core = import_module("paddle.base.core")
    messages = import_module("paddle.base.proto.framework_pb2")
    protos = [messages.OpProto.FromString(bytes(p)) for p in core.get_all_op_protos()]
    return {
        "version": paddle.__version__,
        "ops": {proto.type: _op(core, messages, proto) for proto in protos},
        "types": {t: core._get_phi_kernel_name(t) for t in core.get_all_op_names()},
        "lacks": [n for n in pir_ops if not _has_pir_op(paddle, core, n, scratch)],
        "kernels": [
            *core._get_registered_phi_kernels("function"),
            *core._get_registered_phi_kernels("structure"),
        ],
    }


if __name__ == "__main__":
    del sys.path[0]  # this folder's modules must not replace Paddle's imports
    # Not on stdout, where Paddle and its plug-ins print as they load.
    with open(sys.argv[1], "w", encoding="utf-8") as answer:
        json.dump(
            _registered(sys.argv[2:], sys.argv[1] + ".model"),
            answer,
            default=lambda value: None,
        )
