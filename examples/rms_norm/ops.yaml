# Paddle has an rms_norm of its own, with other arguments. Neither replaces the other.

- op : rms_norm
  doc : x over its root mean square along the last axis, times weight if there is one.
  args : (Tensor x, Tensor weight, double epsilon = 1e-6)
  output : Tensor(out), Tensor(inverse_rms)
  infer_meta :
    func : RmsNormInferMeta
  kernel :
    func : rms_norm
    data_type : x
  optional : weight
  intermediate : inverse_rms
  backward : rms_norm_grad

- backward_op : rms_norm_grad
  forward : rms_norm (Tensor x, Tensor weight, double epsilon = 1e-6) -> Tensor(out), Tensor(inverse_rms)
  args : (Tensor x, Tensor weight, Tensor inverse_rms, Tensor out_grad)
  output : Tensor(x_grad), Tensor(weight_grad)
  infer_meta :
    func : GeneralBinaryGradInferMeta
    param : [x, weight]
  kernel :
    func : rms_norm_grad
    data_type : x
  optional : weight
