# opgen 8b688be wrote generated/ from these files. Never regenerate it: it represents
# the packages that users have stored.

# Each op, followed by its grad ops. Run `opgen generate` after any change here.

- op : sine_wave
  doc : The sine of frequency times x.
  args : (Tensor x, Scalar frequency = 1.0)
  output : Tensor(out)
  infer_meta :
    func : SineWaveInferMeta
  kernel :
    func : sine_wave
  backward : sine_wave_grad

- backward_op : sine_wave_grad
  forward : sine_wave (Tensor x, Scalar frequency = 1.0) -> Tensor(out)
  args : (Tensor x, Tensor out_grad, Scalar frequency = 1.0)
  output : Tensor(x_grad)
  infer_meta :
    func : UnchangedInferMeta
    param : [x]
  kernel :
    func : sine_wave_grad

# A built-in op has this name too.
- op : scale
  args : (Tensor x)
  output : Tensor(out)
  infer_meta : {func : UnchangedInferMeta}
  kernel : {func : scale}

# Without a data_type, the last input gives the kernel's dtype.
- op : pick
  args : (Tensor index, Tensor x)
  output : Tensor(out)
  infer_meta : {func : PickInferMeta}
  kernel : {func : pick}
