# Ops with a planted fault.

- op : reverse
  args : (Tensor x)
  output : Tensor(out)
  infer_meta : {func : UnchangedInferMeta}
  kernel : {func : careless_reverse}
  inplace : (x -> out)

- op : twice_unknown
  args : (Tensor x)
  output : Tensor(out)
  infer_meta : {func : IgnoresUnknownInferMeta}
  kernel : {func : twice}

- op : twice_in_int
  args : (Tensor x)
  output : Tensor(out)
  infer_meta : {func : SizeInIntInferMeta}
  kernel : {func : twice}

- op : endless
  args : (Tensor x)
  output : Tensor(out)
  infer_meta : {func : UnchangedInferMeta}
  kernel : {func : endless}

- op : overrun
  args : (Tensor x)
  output : Tensor(out)
  infer_meta : {func : UnchangedInferMeta}
  kernel : {func : overrun}

- op : head_ignores_tensor
  args : (Tensor x, Scalar count)
  output : Tensor(out)
  infer_meta : {func : IgnoresTensorInferMeta}
  kernel : {func : head}

# Right ops.

- op : segment_max
  args : (Tensor x, Tensor ids, int segments)
  output : Tensor(out)
  infer_meta : {func : SegmentMaxInferMeta}
  kernel : {func : segment_max, data_type : x}

- op : write_at
  args : (Tensor x, Tensor at, Tensor what, int dim, str how = "assign", bool keep = true)
  output : Tensor(out)
  infer_meta : {func : UnchangedInferMeta, param : [x]}
  kernel : {func : put_along_axis, data_type : x}

- op : jitter
  args : (Tensor x)
  output : Tensor(out), Tensor(noise)
  infer_meta : {func : JitterInferMeta}
  kernel : {func : jitter}
  intermediate : noise
  backward : jitter_grad

- backward_op : jitter_grad
  forward : jitter (Tensor x) -> Tensor(out), Tensor(noise)
  args : (Tensor noise, Tensor out_grad)
  output : Tensor(x_grad)
  infer_meta : {func : UnchangedInferMeta, param : [noise]}
  kernel : {func : jitter_grad}

# Ops on Paddle's kernels. The toy device has them too, and not all are right.

- op : tanh
  args : (Tensor x)
  output : Tensor(out)
  infer_meta : {func : UnchangedInferMeta}
  kernel : {func : tanh}
  backward : tanh_grad

- backward_op : tanh_grad
  forward : tanh (Tensor x) -> Tensor(out)
  args : (Tensor out, Tensor out_grad)
  output : Tensor(x_grad)
  infer_meta : {func : UnchangedInferMeta, param : [out]}
  kernel : {func : tanh_grad}

- op : cos
  args : (Tensor x)
  output : Tensor(out)
  infer_meta : {func : UnchangedInferMeta}
  kernel : {func : cos}

- op : exp
  args : (Tensor x)
  output : Tensor(out)
  infer_meta : {func : UnchangedInferMeta}
  kernel : {func : exp}

- op : sin
  args : (Tensor x)
  output : Tensor(out)
  infer_meta : {func : UnchangedInferMeta}
  kernel : {func : sin}
  backward : sin_grad

- backward_op : sin_grad
  forward : sin (Tensor x) -> Tensor(out)
  args : (Tensor x, Tensor out_grad)
  output : Tensor(x_grad)
  infer_meta : {func : UnchangedInferMeta, param : [x]}
  kernel : {func : sin_grad}
