# Paddle has a kernel of each of these names. macros.cc registers each in another way.

- {op : exp, args : (Tensor x), output : Tensor, infer_meta : {func : UnchangedInferMeta}, kernel : {func : exp}}
- {op : floor, args : (Tensor x), output : Tensor, infer_meta : {func : UnchangedInferMeta}, kernel : {func : floor}}
- {op : ceil, args : (Tensor x), output : Tensor, infer_meta : {func : UnchangedInferMeta}, kernel : {func : ceil}}
- {op : sign, args : (Tensor x), output : Tensor, infer_meta : {func : UnchangedInferMeta}, kernel : {func : sign}}
- {op : abs, args : (Tensor x), output : Tensor, infer_meta : {func : UnchangedInferMeta}, kernel : {func : abs}}
- {op : sqrt, args : (Tensor x), output : Tensor, infer_meta : {func : UnchangedInferMeta}, kernel : {func : sqrt}}
- {op : square, args : (Tensor x), output : Tensor, infer_meta : {func : UnchangedInferMeta}, kernel : {func : square}}
- {op : tanh, args : (Tensor x), output : Tensor, infer_meta : {func : UnchangedInferMeta}, kernel : {func : tanh}}
- {op : sin, args : (Tensor x), output : Tensor, infer_meta : {func : UnchangedInferMeta}, kernel : {func : sin}}

# In only.cu.

- op : cos
  args : (Tensor x)
  output : Tensor(out)
  infer_meta : {func : UnchangedInferMeta}
  kernel : {func : cos}

- op : only
  args : (Tensor x)
  output : Tensor(out)
  infer_meta : {func : OnlyInferMeta}
  kernel : {func : only}

# In leaky.cc, which calls the custom op in leaky_op.cc.

- op : leaky
  args : (Tensor x, float slope = 0.1f)
  output : Tensor(out)
  infer_meta : {func : UnchangedInferMeta, param : [x]}
  kernel : {func : leaky}
