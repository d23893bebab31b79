# The ops that the tests build, once. conftest.py adds the project's own tile and concat.

# On Paddle's kernels.

- op : tanh
  args : (Tensor x)
  output : Tensor(out)
  infer_meta : {func : UnchangedInferMeta}
  kernel : {func : tanh}
  inplace : (x -> out)
  backward : tanh_grad

- backward_op : tanh_grad
  forward : tanh (Tensor x) -> Tensor(out)
  args : (Tensor out, Tensor out_grad)
  output : Tensor(x_grad)
  infer_meta : {func : UnchangedInferMeta, param : [out]}
  kernel : {func : tanh_grad}
  backward : tanh_double_grad

- backward_op : tanh_double_grad
  forward : tanh_grad (Tensor out, Tensor grad_out) -> Tensor(grad_x)
  args : (Tensor out, Tensor grad_out, Tensor grad_x_grad)
  output : Tensor(out_grad), Tensor(grad_out_grad)
  infer_meta : {func : GeneralBinaryGradInferMeta, param : [out, out]}
  kernel : {func : tanh_double_grad}

- op : exp
  args : (Tensor x)
  output : Tensor(out)
  infer_meta : {func : UnchangedInferMeta}
  kernel : {func : exp}
  backward : exp_grad

- backward_op : exp_grad
  forward : exp (Tensor x) -> Tensor(out)
  args : (Tensor out, Tensor out_grad)
  output : Tensor(x_grad)
  infer_meta : {func : UnchangedInferMeta, param : [out]}
  kernel : {func : exp_grad}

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

- op : negate
  args : (Tensor x)
  output : Tensor(out)
  invoke : scale(x, -1, 0, true)

- op : full
  args : (IntArray shape, Scalar value, DataType dtype = DataType::FLOAT32, Place place = CPUPlace())
  output : Tensor(out)
  infer_meta : {func : CreateInferMeta, param : [shape, dtype]}
  kernel : {func : full, param : [shape, value, dtype], data_type : dtype, backend : place}

- op : diagonal
  args : (Tensor x, int offset = 0, int axis1 = 0, int axis2 = 1)
  output : Tensor(out)
  infer_meta : {func : DiagonalInferMeta}
  kernel : {func : diagonal}

- op : view_shape
  args : (Tensor input, int64_t[] dims)
  output : Tensor(out)
  infer_meta : {func : ViewShapeInferMeta}
  kernel : {func : view_shape}

- op : tensor_unfold
  args : (Tensor input, int64_t axis, int64_t size, int64_t step)
  output : Tensor(out)
  infer_meta : {func : StridedUnChangedInferMeta, param : [input]}
  kernel : {func : tensor_unfold}

# On kernels.cc.

- op : sign
  doc : x / 2, by a kernel and an infer-meta function whose names Paddle has too.
  args : (Tensor x)
  output : Tensor(out)
  infer_meta : {func : IsfiniteInferMeta}
  kernel : {func : sign}

- op : blend
  doc : >-
    out is gain * x * weight * mask + terms[0] + 2 * terms[1] and so on, square is x * x,
    half is x / 2, count is the number of terms, and spare is x if there is a weight.
  args : (Tensor x, Tensor weight, Tensor[] terms, Tensor mask, Scalar gain = 1.0)
  output : Tensor(out), Tensor(square), Tensor(half), Tensor(count), Tensor(spare), Tensor(saved)
  infer_meta : {func : BlendInferMeta, param : [x, weight, terms]}
  kernel : {func : blend, data_type : x}
  optional : weight, terms, mask, spare
  intermediate : saved
  backward : blend_grad

- backward_op : blend_grad
  forward : blend (Tensor x, Tensor weight, Tensor[] terms, Tensor mask, Scalar gain = 1.0) -> Tensor(out), Tensor(square), Tensor(half), Tensor(count), Tensor(spare), Tensor(saved)
  args : (Tensor x, Tensor weight, Tensor[] terms, Tensor saved, Tensor out_grad, Tensor square_grad, double two = 2.0)
  output : Tensor(x_grad), Tensor(weight_grad), Tensor[](terms_grad){terms.size()}
  infer_meta : {func : BlendGradInferMeta, param : [x]}
  kernel : {func : blend_grad, data_type : x}
  optional : weight, terms

- op : echo
  doc : The text of the attributes, as a kernel gets them.
  args : (Tensor x, bool flag = true, int small = -3, int64_t large = 1099511627776, float single = 0.5f, double lambda = 0.1, str text = "a \"b\"", Scalar number = 2, IntArray sizes = {1, 2}, DataType dtype = DataType::INT16, DataLayout layout = DataLayout::NHWC, Place place = CPUPlace(), bool[] flags = {true, false}, int[] smalls = {1}, int64_t[] larges = {}, float[] singles = {0.25f}, double[] doubles = {1e-300}, str[] texts = {"c", "d"}, Scalar[] numbers = {1, 2.5})
  output : Tensor(out)
  infer_meta : {func : EchoInferMeta, param : [x, 400]}
  kernel : {func : echo, data_type : x}

- op : write_row
  doc : Sets one row of the cache to `row` + EOF, and leaves the others. The kernel
    takes the attributes in another order.
  args : (Tensor cache, Tensor row, int errno, int EOF = 0)
  output : Tensor(out)
  infer_meta : {func : UnchangedInferMeta, param : [cache]}
  kernel : {func : write_row, param : [cache, row, EOF, errno], data_type : cache}
  inplace : (cache -> out)

- op : accumulate
  doc : total + x, by a kernel that reads the total from its output.
  args : (Tensor total, Tensor x)
  output : Tensor(out)
  infer_meta : {func : UnchangedInferMeta, param : [total]}
  kernel : {func : accumulate, data_type : total}
  data_transform : {support_trans_dtype : x}
  inplace : (total -> out)
  backward : accumulate_grad

- backward_op : accumulate_grad
  forward : accumulate (Tensor total, Tensor x) -> Tensor(out)
  args : (Tensor out_grad)
  output : Tensor(total_grad), Tensor(x_grad)
  infer_meta : {func : GeneralBinaryGradInferMeta, param : [out_grad, out_grad]}
  kernel : {func : accumulate_grad}

- op : count_
  doc : Adds 1 to each tensor.
  args : (Tensor[] counts, Tensor[] spares)
  output : Tensor[](counts_out){counts.size()}, Tensor[](spares_out){counts.size()}
  infer_meta : {func : CountInferMeta, param : [counts]}
  kernel : {func : count, data_type : counts}
  optional : spares, spares_out
  inplace : (counts -> counts_out), (spares -> spares_out)

- op : track
  doc : Adds x to the total through a view.
  args : (Tensor total, Tensor x)
  output : Tensor(out)
  infer_meta : {func : UnchangedInferMeta, param : [total]}
  kernel : {func : accumulate}
  view : (total -> out)

- op : alias
  doc : x twice, by a kernel that shares its memory without a `view`.
  args : (Tensor x)
  output : Tensor(first), Tensor(second)
  infer_meta : {func : GeneralBinaryGradInferMeta, param : [x, x]}
  kernel : {func : alias}

- op : places
  doc : The place of the kernel and of each input, as a device's index or 9 for the CPU.
  args : (Tensor x, Tensor moved, Tensor on_cpu, Tensor anywhere, Tensor skipped)
  output : Tensor(out)
  infer_meta : {func : EchoInferMeta, param : [x, 6]}
  kernel : {func : places, data_type : x}
  data_transform : {skip_transform : skipped}
