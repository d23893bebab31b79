# The sections of docs/rules.md, and an example of each rule. `examples.py` has the format.
Files:
  unreadable-file: "# op_compat.yaml, a broken link"
  ambiguous-file: "# ops.yml"
  misspelt-file: "# op_compact.yaml"
  unread-file: "# notes.yaml"
  empty-spec: "# ops.yaml, empty"
  empty-file: "# op_compat.yaml, empty"
  file-encoding: |
    # ops.yaml, saved as GBK
    doc : 混合
  limit-exceeded: "doc : [[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[x]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]"
  yaml-syntax: "optional : [y"
  tab-indentation: "\toptional : y"
  full-width-punctuation: "optional : x，y"

Keys and values:
  unknown-key: "optinal : y"
  misplaced-key: "data_type : x"
  duplicate-key: "kernel : {func : blend, func : mix}"
  missing-key: "kernel : {data_type : x}"
  conflicting-keys: "invoke : mix(x)"
  ignored-value: "kernel : {func : blend, param : [x, 1]}"
  wrong-shape: "kernel : blend"
  malformed-value: "output : Tensor(out"
  invalid-name: "output : Tensor(résultat)"
  unknown-type: "args : (Tensor x, string mode)"
  bad-default: "args : (Tensor x, int axis = 0.5)"
  loose-default: "args : (Tensor x, int axis = true)"

Names:
  duplicate-op: |
    # op_compat.yaml
    - op : blend (blend_grad)
  duplicate-argument: "args : (Tensor x, Tensor x)"
  repeated-name: "optional : y, y"
  unknown-argument: "optional : z"
  wrong-argument-kind: "optional : axis"
  unknown-op: "backward : blend_gard"
  cycle: |
    # backward.yaml
    backward : blend_grad
  invoke-mismatch: |
    - {op : mix, args : (Tensor x), output : Tensor(out), invoke : blend(x)}
  kernel-kinds: |
    kernel :
      func : blend {dense -> dense}

Compat and version entries:
  name-collision: |
    # op_compat.yaml
    - {op : blend, inputs : {x : y}}
  unused-compat: |
    # op_compat.yaml
    - {op : blend, attrs : {axes : dim}}
  near-miss-op: |
    # op_compat.yaml
    - op : blnd
  repeated-entry: |
    # op_compat.yaml
    - op : blend
    - op : blend
  conflicting-entries: |
    # op_compat.yaml
    - op : blend (mix)
    - op : blend (merge)
  checkpoint-mismatch: |
    # op_version.yaml
    - op : blend
      version :
        - checkpoint : Cleanup
          action : [{delete_attr : axis, comment : Unused}]

Grad ops:
  forward-mismatch: "args : (Tensor y, Tensor x, int axis)"
  unknown-grad-input: |
    # backward.yaml
    args : (Tensor dout)
  unknown-grad-output: |
    # backward.yaml
    output : Tensor(dx)
  optional-mismatch: "optional : x"
  unclaimed-grad: "backward :"

Versions and targets:
  bad-version-range: "versions : [newest, oldest]"
  dropped-dependency: |
    # backward.yaml
    versions : [newest, newest]
  not-expressible: |
    kernel :
      func : blend {nested, dense -> dense}

Likely faults:
  infer-meta-order: "infer_meta : {func : BlendInferMeta, param : [y]}"
  swapped-gradients: |
    # backward.yaml
    args : (Tensor x, Tensor y, Tensor out_grad)
    output : Tensor(y_grad), Tensor(x_grad)
    infer_meta : {func : GeneralBinaryGradInferMeta, param : [x, y]}
  kernel-param-order: "kernel : {func : blend, param : [y, x, axis]}"
  inplace-optional: |
    optional : y
    inplace : (y -> out)
  required-gradients: |
    # backward.yaml
    output : Tensor(x_grad), Tensor(y_grad)
    - backward_op : blend_double_grad
      forward : blend_grad (Tensor x, Tensor g) -> Tensor(dx), Tensor(dy)
      args : (Tensor dx_grad, Tensor dy_grad)
      output : Tensor(g_grad)
  list-gradient-shifts: |
    # backward.yaml
    output : Tensor[](x_grad)
  ignored-gradient: |
    # backward.yaml
    args : (Tensor x)
  integer-dtype: "args : (Tensor x, int dtype)"
  inplace-compat-name: |
    # op_compat.yaml
    - {op : blend_, inputs : {x : X}}

C++ sources:
  unknown-kernel: "kernel : {func : blnd}"
  unknown-infer-meta: "infer_meta : {func : BlendInfermeta}"
  unknown-cpp-name: "traits : pir::SideEfectTrait"
  incomplete-function: "# src/meta.cc, empty"
  bad-registration: |
    // src/blend.cc
    PD_REGISTER_KERNEL(blend, GUP, ALL_LAYOUT, BlendKernel, float) {}
  wrong-kernel: |
    // src/blend.cc
    void MixKernel(const Context& ctx, DenseTensor* out) {}
    PD_REGISTER_KERNEL(mix, CPU, ALL_LAYOUT, MixKernel, float) {}
    PD_REGISTER_KERNEL(blend, XPU, ALL_LAYOUT, MixKernel, float) {}
  uncompared-kernel: |
    // src/other.cc
    void BlendKernel(const Context& ctx, const DenseTensor& x, const DenseTensor& y,
                     Axis axis, DenseTensor* out) {}
    PD_REGISTER_KERNEL(blend, XPU, ALL_LAYOUT, BlendKernel, float) {}
  duplicate-kernel: |
    // src/other.cu
    PD_REGISTER_KERNEL(blend, CPU, ALL_LAYOUT, BlendKernel, float) {}
  misspelt-kernel: |
    // src/blend.cc
    PD_REGISTER_KERNEL(blendd, GPU, ALL_LAYOUT, BlendKernel, float) {}
  kernel-signature: "optional : y"
  infer-meta-signature: "infer_meta : {func : BlendInferMeta, param : [x]}"
  rule-signature: |
    # backward.yaml
    composite : blend_grad(x, x_grad)
  parameter-order: "args : (Tensor y, Tensor x, int axis)"
  unknown-attribute-read: |
    args : (Tensor x, Tensor y, int dim)
    interfaces : InferSymbolicShapeInterface
  grad-kernel-lacks: |
    // src/blend.cc
    PD_REGISTER_KERNEL(blend, GPU, ALL_LAYOUT, BlendKernel, float) {}
  output-dtype: |
    infer_meta : {func : UnchangedInferMeta}
    args : (Tensor x)
    kernel : {func : is_blended}
  nothing-compared: |
    # src/blend.cc, empty

Plug-ins:
  unknown-plugin-kernel: |
    // plugin/blend.cc
    PD_REGISTER_PLUGIN_KERNEL(mix, npu, ALL_LAYOUT, BlendKernel, float) {}
  unread-registration: |
    // plugin/blend.cc
    REGISTER_NPU_KERNEL(blend, BlendKernel)

An installed Paddle:
  differs-from-paddle: "optional : y"
  not-in-paddle: |
    # op_compat.yaml
    - op : blend (blend_v2)

Saved models:
  model-mismatch: "args : (Tensor x, Tensor y, float axis)"
  model-argument-ignored: "args : (Tensor x, Tensor y)"
  model-op-missing: "# model.json, with the op pd_op.mix"
  cpu-fallback: "kernel : {func : blend_v2}"
