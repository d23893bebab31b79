# opgen dadce57 wrote generated/ from these files. Never regenerate it: it stands for the
# packages that users have stored.

- op : exp
  args : (Tensor x, Scalar base = 2.0)
  output : Tensor(out)
  infer_meta : {func : UnchangedInferMeta, param : [x]}
  kernel : {func : exp}
  inplace : (x -> out)
  backward : exp_grad

- backward_op : exp_grad
  forward : exp (Tensor x, Scalar base = 2.0) -> Tensor(out)
  args : (Tensor out, Tensor out_grad, Scalar base = 2.0)
  output : Tensor(x_grad)
  infer_meta : {func : UnchangedInferMeta, param : [out]}
  kernel : {func : exp_grad}

- op : pick
  args : (Tensor x, Tensor index, IntArray copies = {1})
  output : Tensor(out)
  infer_meta : {func : PickInferMeta}
  kernel : {func : pick}
