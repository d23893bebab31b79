# On Paddle's kernels.

- op : scale
  args : (Tensor x, Scalar scale = 1.0, Scalar bias = 0.0, bool bias_after_scale = true)
  output : Tensor(out)
  infer_meta : {func : UnchangedInferMeta, param : [x]}
  kernel : {func : scale}
  inplace : (x -> out)
  backward : scale_grad

- backward_op : scale_grad
  forward : scale (Tensor x, Scalar scale = 1.0, Scalar bias = 0.0, bool bias_after_scale = true) -> Tensor(out)
  args : (Tensor out_grad, Scalar scale = 1.0)
  output : Tensor(x_grad)
  invoke : scale(out_grad, scale, 0.0f, true)

- op : concat
  args : (Tensor[] x, Scalar axis = 0)
  output : Tensor(out)
  infer_meta : {func : ConcatInferMeta, param : [x, axis]}
  kernel : {func : concat, data_type : x}
  backward : concat_grad

- backward_op : concat_grad
  forward : concat (Tensor[] x, Scalar axis = 0) -> Tensor(out)
  args : (Tensor[] x, Tensor out_grad, Scalar axis = 0)
  output : Tensor[](x_grad){x.size()}
  infer_meta : {func : UnchangedMultiInferMeta, param : [x]}
  kernel : {func : concat_grad}

- op : tile
  args : (Tensor x, IntArray repeat_times = {})
  output : Tensor(out)
  infer_meta : {func : TileInferMeta}
  kernel : {func : tile}

# On kernels.cc.

- op : total
  doc : x plus bias, and each attribute as a number.
  args : (Tensor x, Tensor bias, bool flag, int small, int64_t large, float single, double precise, str text, DataType dtype, DataLayout layout, Place place, bool[] flags, int[] smalls, int64_t[] larges, float[] singles, double[] precises, str[] texts, Scalar[] numbers)
  output : Tensor(out), Tensor(attributes)
  infer_meta : {func : TotalInferMeta, param : [x]}
  kernel : {func : total, data_type : x}
  optional : bias
  inplace : (x -> out)
