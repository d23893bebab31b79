# The built-in operators, each followed by its grad ops. docs/operators.md says what
# they compute. Run `opgen generate` after any change here.
#
# A linear op's second grad op invokes the op itself, which closes the chain and gives
# derivatives of every order. No invoke can do that for an op that is not linear, as each
# of its grad ops has more inputs than the last. There the last grad op has a composite
# in phi_sim/ops/, which says it in forward ops.

- op : tile
  doc : >-
    Repeat x along each axis, as numpy.tile does. Its shape and repeat_times are aligned
    at the right and padded with ones.
  args : (Tensor x, IntArray repeat_times = {})
  output : Tensor(out)
  infer_meta :
    func : TileInferMeta
  kernel :
    func : tile
  backward : tile_grad

- backward_op : tile_grad
  forward : tile (Tensor x, IntArray repeat_times = {}) -> Tensor(out)
  args : (Tensor x, Tensor out_grad, IntArray repeat_times = {})
  output : Tensor(x_grad)
  infer_meta :
    func : UnchangedInferMeta
    param : [x]
  kernel :
    func : tile_grad
    data_type : out_grad
  no_need_buffer : x
  backward : tile_double_grad

- backward_op : tile_double_grad
  forward : tile_grad (Tensor x, Tensor grad_out, IntArray repeat_times = {}) -> Tensor(grad_x)
  args : (Tensor grad_x_grad, IntArray repeat_times = {})
  output : Tensor(grad_out_grad)
  invoke : tile(grad_x_grad, repeat_times)

- op : add
  doc : x + y, broadcast and promoted as in NumPy.
  args : (Tensor x, Tensor y)
  output : Tensor(out)
  infer_meta :
    func : ElementwiseInferMeta
  kernel :
    func : add
  inplace : (x -> out)
  backward : add_grad

- backward_op : add_grad
  forward : add (Tensor x, Tensor y) -> Tensor(out)
  args : (Tensor x, Tensor y, Tensor out_grad)
  output : Tensor(x_grad), Tensor(y_grad)
  infer_meta :
    func : GeneralBinaryGradInferMeta
    param : [x, y]
  kernel :
    func : add_grad
    data_type : out_grad
  no_need_buffer : x, y
  backward : add_double_grad

- backward_op : add_double_grad
  forward : add_grad (Tensor x, Tensor y, Tensor grad_out) -> Tensor(grad_x), Tensor(grad_y)
  args : (Tensor grad_x_grad, Tensor grad_y_grad)
  output : Tensor(grad_out_grad)
  invoke : add(grad_x_grad, grad_y_grad)

- op : multiply
  doc : x * y, broadcast and promoted as in NumPy.
  args : (Tensor x, Tensor y)
  output : Tensor(out)
  infer_meta :
    func : ElementwiseInferMeta
  kernel :
    func : multiply
  inplace : (x -> out)
  backward : multiply_grad

- backward_op : multiply_grad
  forward : multiply (Tensor x, Tensor y) -> Tensor(out)
  args : (Tensor x, Tensor y, Tensor out_grad)
  output : Tensor(x_grad), Tensor(y_grad)
  infer_meta :
    func : GeneralBinaryGradInferMeta
    param : [x, y]
  kernel :
    func : multiply_grad
    data_type : out_grad
  backward : multiply_double_grad

- backward_op : multiply_double_grad
  forward : multiply_grad (Tensor x, Tensor y, Tensor grad_out) -> Tensor(grad_x), Tensor(grad_y)
  args : (Tensor x, Tensor y, Tensor grad_out, Tensor grad_x_grad, Tensor grad_y_grad)
  output : Tensor(x_grad), Tensor(y_grad), Tensor(grad_out_grad)
  infer_meta :
    func : GeneralTernaryGradInferMeta
    param : [x, y, grad_out]
  kernel :
    func : multiply_double_grad
    data_type : grad_out
  optional : grad_x_grad, grad_y_grad
  backward : multiply_triple_grad

- backward_op : multiply_triple_grad
  forward : multiply_double_grad (Tensor x, Tensor y, Tensor dout, Tensor ddx, Tensor ddy) -> Tensor(dx), Tensor(dy), Tensor(ddout)
  args : (Tensor x, Tensor y, Tensor dout, Tensor ddx, Tensor ddy, Tensor dx_grad, Tensor dy_grad, Tensor ddout_grad)
  output : Tensor(x_grad), Tensor(y_grad), Tensor(dout_grad), Tensor(ddx_grad), Tensor(ddy_grad)
  infer_meta :
    func : GeneralQuinaryGradInferMeta
    param : [x, y, dout, ddx, ddy]
  kernel :
    func : multiply_triple_grad
    data_type : dout
  optional : ddx, ddy, dx_grad, dy_grad, ddout_grad, ddx_grad, ddy_grad

- op : scale
  doc : >-
    scale * x + bias, or scale * (x + bias) without bias_after_scale, in the dtype of x.
  args : (Tensor x, Scalar scale = 1.0, Scalar bias = 0.0, bool bias_after_scale = true)
  output : Tensor(out)
  infer_meta :
    func : ScaleInferMeta
    param : [x, scale, bias]
  kernel :
    func : scale
    data_type : x
  inplace : (x -> out)
  backward : scale_grad

# Not an invoke of scale: the gradient takes the conjugate of a complex factor.
- backward_op : scale_grad
  forward : scale (Tensor x, Scalar scale = 1.0, Scalar bias = 0.0, bool bias_after_scale = true) -> Tensor(out)
  args : (Tensor out_grad, Scalar scale = 1.0)
  output : Tensor(x_grad)
  infer_meta :
    func : UnchangedInferMeta
    param : [out_grad]
  kernel :
    func : scale_grad
  backward : scale_double_grad

- backward_op : scale_double_grad
  forward : scale_grad (Tensor grad_out, Scalar scale = 1.0) -> Tensor(grad_x)
  args : (Tensor grad_x_grad, Scalar scale = 1.0)
  output : Tensor(grad_out_grad)
  invoke : scale(grad_x_grad, scale, 0.0f, true)

- op : sum
  doc : >-
    The sum over axis, or over all axes if that is empty. Bools and integers are summed
    in 64 bits unless dtype is given.
  args : (Tensor x, IntArray axis = {}, DataType dtype = DataType::UNDEFINED, bool keepdim = false)
  output : Tensor(out)
  infer_meta :
    func : SumInferMeta
  kernel :
    func : sum
    data_type : x
  backward : sum_grad

- backward_op : sum_grad
  forward : sum (Tensor x, IntArray axis = {}, DataType dtype = DataType::UNDEFINED, bool keepdim = false) -> Tensor(out)
  args : (Tensor x, Tensor out_grad, IntArray axis = {}, bool keepdim = false)
  output : Tensor(x_grad)
  infer_meta :
    func : UnchangedInferMeta
    param : [x]
  kernel :
    func : sum_grad
    data_type : out_grad
  no_need_buffer : x
  backward : sum_double_grad

- backward_op : sum_double_grad
  forward : sum_grad (Tensor x, Tensor grad_out, IntArray axis = {}, bool keepdim = false) -> Tensor(grad_x)
  args : (Tensor grad_out, Tensor grad_x_grad, IntArray axis = {}, bool keepdim = false)
  output : Tensor(grad_out_grad)
  invoke : sum(grad_x_grad, axis, grad_out.dtype(), keepdim)

- op : reshape
  doc : >-
    A view of x in a new shape, in which 0 keeps a size of x and one -1 takes what is
    left.
  args : (Tensor x, IntArray shape)
  output : Tensor(out), Tensor(xshape)
  infer_meta :
    func : ReshapeWithXShapeInferMeta
  kernel :
    func : reshape
  inplace : (x -> out)
  view : (x -> out)
  intermediate : xshape
  backward : reshape_grad

- backward_op : reshape_grad
  forward : reshape (Tensor x, IntArray shape) -> Tensor(out), Tensor(xshape)
  args : (Tensor x, Tensor out_grad, IntArray shape)
  output : Tensor(x_grad)
  infer_meta :
    func : UnchangedInferMeta
    param : [x]
  kernel :
    func : reshape_grad
    param : [x, out_grad]
    data_type : out_grad
  no_need_buffer : x
  backward : reshape_double_grad

- backward_op : reshape_double_grad
  forward : reshape_grad (Tensor x, Tensor grad_out, IntArray shape) -> Tensor(grad_x)
  args : (Tensor grad_x_grad, IntArray shape)
  output : Tensor(grad_out_grad)
  invoke : reshape(grad_x_grad, shape)

- op : concat
  doc : Join tensors of one dtype along axis.
  args : (Tensor[] x, Scalar(int) axis = 0)
  output : Tensor(out)
  infer_meta :
    func : ConcatInferMeta
  kernel :
    func : concat
    data_type : x
  backward : concat_grad

- backward_op : concat_grad
  forward : concat (Tensor[] x, Scalar(int) axis = 0) -> Tensor(out)
  args : (Tensor[] x, Tensor out_grad, Scalar(int) axis = 0)
  output : Tensor[](x_grad){x.size()}
  infer_meta :
    func : UnchangedMultiInferMeta
    param : [x]
  kernel :
    func : concat_grad
    data_type : out_grad
  no_need_buffer : x
  backward : concat_double_grad

- backward_op : concat_double_grad
  forward : concat_grad (Tensor[] x, Tensor grad_out, Scalar(int) axis = 0) -> Tensor[](grad_x)
  args : (Tensor[] grad_x_grad, Scalar(int) axis = 0)
  output : Tensor(grad_out_grad)
  invoke : concat(grad_x_grad, axis)

- op : split
  doc : Cut x along axis into copies of the sizes in sections, of which one may be -1.
  args : (Tensor x, IntArray sections, Scalar(int) axis = 0)
  output : Tensor[](out){sections.size()}
  infer_meta :
    func : SplitInferMeta
  kernel :
    func : split
  backward : split_grad

- backward_op : split_grad
  forward : split (Tensor x, IntArray sections, Scalar(int) axis = 0) -> Tensor[](out)
  args : (Tensor[] out_grad, Scalar(int) axis = 0)
  output : Tensor(x_grad)
  invoke : concat(out_grad, axis)

- op : split_with_num
  doc : Cut x along axis into num copies of equal size.
  args : (Tensor x, int num, Scalar(int) axis = 0)
  output : Tensor[](out){num}
  infer_meta :
    func : SplitWithNumInferMeta
  kernel :
    func : split_with_num
  backward : split_with_num_grad

- backward_op : split_with_num_grad
  forward : split_with_num (Tensor x, int num, Scalar(int) axis = 0) -> Tensor[](out)
  args : (Tensor[] out_grad, Scalar(int) axis = 0)
  output : Tensor(x_grad)
  invoke : concat(out_grad, axis)

- op : cast
  doc : A copy of x in dtype. A real dtype takes the real part of a complex x.
  args : (Tensor x, DataType dtype)
  output : Tensor(out)
  infer_meta :
    func : CastInferMeta
  kernel :
    func : cast
    data_type : x
  backward : cast_grad

- backward_op : cast_grad
  forward : cast (Tensor x, DataType dtype) -> Tensor(out)
  args : (Tensor x, Tensor out_grad)
  output : Tensor(x_grad)
  invoke : cast(out_grad, x.dtype())
  no_need_buffer : x

- op : full
  doc : A tensor of this shape, filled with value.
  args : (IntArray shape, Scalar value, DataType dtype = DataType::FLOAT32)
  output : Tensor(out)
  infer_meta :
    func : FullInferMeta
  kernel :
    func : full
    data_type : dtype

- op : equal
  doc : >-
    Whether each pair of elements is exactly equal, broadcast and promoted as in NumPy.
  args : (Tensor x, Tensor y)
  output : Tensor(out)
  infer_meta :
    func : CompareInferMeta
  kernel :
    func : equal
  inplace : (x -> out)

- op : pad_v2
  doc : >-
    Pad x as numpy.pad does. paddings holds (before, after) for each axis, first axis
    first, and a negative pad crops. mode is constant, reflect, symmetric, edge or
    circular.
  args : (Tensor x, IntArray paddings, Tensor constant_values, str mode = "constant")
  output : Tensor(out)
  infer_meta :
    func : PadV2InferMeta
    param : [x, constant_values, paddings, mode]
  kernel :
    func : pad_v2
    data_type : x
  optional : constant_values
  backward : pad_v2_grad

- backward_op : pad_v2_grad
  forward : pad_v2 (Tensor x, IntArray paddings, Tensor constant_values, str mode = "constant") -> Tensor(out)
  args : (Tensor x, Tensor constant_values, Tensor out_grad, IntArray paddings, str mode = "constant")
  output : Tensor(x_grad), Tensor(constant_values_grad)
  infer_meta :
    func : GeneralBinaryGradInferMeta
    param : [x, constant_values]
  kernel :
    func : pad_v2_grad
    data_type : out_grad
  optional : constant_values, constant_values_grad
  no_need_buffer : x, constant_values
  backward : pad_v2_double_grad

- backward_op : pad_v2_double_grad
  forward : pad_v2_grad (Tensor x, Tensor constant_values, Tensor grad_out, IntArray paddings, str mode = "constant") -> Tensor(grad_x), Tensor(grad_constant_values)
  args : (Tensor grad_x_grad, Tensor grad_constant_values_grad, IntArray paddings, str mode = "constant")
  output : Tensor(grad_out_grad)
  optional : grad_constant_values_grad
  invoke : pad_v2(grad_x_grad, paddings, grad_constant_values_grad, mode)

- op : circular_pad
  doc : >-
    Pad the last axes of x by wrapping around. padding holds (before, after) pairs, last
    axis first, and a negative pad crops.
  args : (Tensor x, IntArray padding)
  output : Tensor(out)
  infer_meta :
    func : CircularPadInferMeta
  kernel :
    func : circular_pad
  backward : circular_pad_grad

- backward_op : circular_pad_grad
  forward : circular_pad (Tensor x, IntArray padding) -> Tensor(out)
  args : (Tensor x, Tensor out_grad, IntArray padding)
  output : Tensor(x_grad)
  infer_meta :
    func : CircularPadGradInferMeta
  kernel :
    func : circular_pad_grad
    data_type : out_grad
  no_need_buffer : x
  backward : circular_pad_double_grad

- backward_op : circular_pad_double_grad
  forward : circular_pad_grad (Tensor x, Tensor grad_out, IntArray padding) -> Tensor(grad_x)
  args : (Tensor grad_x_grad, IntArray padding)
  output : Tensor(grad_out_grad)
  invoke : circular_pad(grad_x_grad, padding)

- op : to_padded_tensor
  doc : >-
    The members of the nested x side by side, filled out with padding to the largest
    size of each axis, or to output_size.
  args : (Tensor x, Scalar padding, IntArray output_size = {})
  output : Tensor(out)
  infer_meta :
    func : ToPaddedTensorInferMeta
  kernel :
    func : to_padded_tensor {nested -> dense}
    data_type : x
  backward : to_padded_tensor_grad

- backward_op : to_padded_tensor_grad
  forward : to_padded_tensor (Tensor x, Scalar padding, IntArray output_size = {}) -> Tensor(out)
  args : (Tensor x, Tensor out_grad, IntArray output_size = {})
  output : Tensor(x_grad)
  infer_meta :
    func : UnchangedInferMeta
    param : [x]
  kernel :
    func : to_padded_tensor_grad {nested, dense -> nested}
    param : [x, out_grad]
    data_type : out_grad
  no_need_buffer : x
  backward : to_padded_tensor_double_grad

- backward_op : to_padded_tensor_double_grad
  forward : to_padded_tensor_grad (Tensor x, Tensor grad_out, IntArray output_size = {}) -> Tensor(grad_x)
  args : (Tensor grad_x_grad, IntArray output_size = {})
  output : Tensor(grad_out_grad)
  invoke : to_padded_tensor(grad_x_grad, 0, output_size)

- op : subtract
  doc : x - y, broadcast and promoted as in NumPy.
  args : (Tensor x, Tensor y)
  output : Tensor(out)
  infer_meta :
    func : SubtractInferMeta
  kernel :
    func : subtract
  backward : subtract_grad

- backward_op : subtract_grad
  forward : subtract (Tensor x, Tensor y) -> Tensor(out)
  args : (Tensor x, Tensor y, Tensor out_grad)
  output : Tensor(x_grad), Tensor(y_grad)
  infer_meta :
    func : GeneralBinaryGradInferMeta
    param : [x, y]
  kernel :
    func : subtract_grad
    data_type : out_grad
  no_need_buffer : x, y
  backward : subtract_double_grad

- backward_op : subtract_double_grad
  forward : subtract_grad (Tensor x, Tensor y, Tensor grad_out) -> Tensor(grad_x), Tensor(grad_y)
  args : (Tensor grad_x_grad, Tensor grad_y_grad)
  output : Tensor(grad_out_grad)
  invoke : subtract(grad_x_grad, grad_y_grad)

- op : divide
  doc : x / y, broadcast and promoted as in NumPy. Two integers give float32.
  args : (Tensor x, Tensor y)
  output : Tensor(out)
  infer_meta :
    func : DivideInferMeta
  kernel :
    func : divide
  backward : divide_grad

- backward_op : divide_grad
  forward : divide (Tensor x, Tensor y) -> Tensor(out)
  args : (Tensor x, Tensor y, Tensor out_grad)
  output : Tensor(x_grad), Tensor(y_grad)
  infer_meta :
    func : GeneralBinaryGradInferMeta
    param : [x, y]
  kernel :
    func : divide_grad
    data_type : out_grad

- op : pow
  doc : x to the power y, broadcast and promoted as in NumPy.
  args : (Tensor x, Tensor y)
  output : Tensor(out)
  infer_meta :
    func : PowInferMeta
  kernel :
    func : pow
  backward : pow_grad

- backward_op : pow_grad
  forward : pow (Tensor x, Tensor y) -> Tensor(out)
  args : (Tensor x, Tensor y, Tensor out_grad)
  output : Tensor(x_grad), Tensor(y_grad)
  infer_meta :
    func : GeneralBinaryGradInferMeta
    param : [x, y]
  kernel :
    func : pow_grad
    data_type : out_grad

- op : matmul
  doc : >-
    The matrix product over the last two axes, of x and y or of their transposes. The
    other axes broadcast.
  args : (Tensor x, Tensor y, bool transpose_x = false, bool transpose_y = false)
  output : Tensor(out)
  infer_meta :
    func : MatmulInferMeta
  kernel :
    func : matmul
  backward : matmul_grad

- backward_op : matmul_grad
  forward : matmul (Tensor x, Tensor y, bool transpose_x = false, bool transpose_y = false) -> Tensor(out)
  args : (Tensor x, Tensor y, Tensor out_grad, bool transpose_x = false, bool transpose_y = false)
  output : Tensor(x_grad), Tensor(y_grad)
  infer_meta :
    func : GeneralBinaryGradInferMeta
    param : [x, y]
  kernel :
    func : matmul_grad
    data_type : out_grad

- op : abs
  doc : The magnitude of each element, which is real for a complex x.
  args : (Tensor x)
  output : Tensor(out)
  infer_meta :
    func : AbsInferMeta
  kernel :
    func : abs
  backward : abs_grad

- backward_op : abs_grad
  forward : abs (Tensor x) -> Tensor(out)
  args : (Tensor x, Tensor out_grad)
  output : Tensor(x_grad)
  infer_meta :
    func : UnchangedInferMeta
    param : [x]
  kernel :
    func : abs_grad
    data_type : x

- op : exp
  doc : e to the power x. Integers give float32.
  args : (Tensor x)
  output : Tensor(out)
  infer_meta :
    func : InexactInferMeta
  kernel :
    func : exp
  backward : exp_grad

- backward_op : exp_grad
  forward : exp (Tensor x) -> Tensor(out)
  args : (Tensor out, Tensor out_grad)
  output : Tensor(x_grad)
  infer_meta :
    func : UnchangedInferMeta
    param : [out]
  kernel :
    func : exp_grad
    data_type : out

- op : log
  doc : The natural logarithm. Integers give float32.
  args : (Tensor x)
  output : Tensor(out)
  infer_meta :
    func : InexactInferMeta
  kernel :
    func : log
  backward : log_grad

- backward_op : log_grad
  forward : log (Tensor x) -> Tensor(out)
  args : (Tensor x, Tensor out_grad)
  output : Tensor(x_grad)
  infer_meta :
    func : UnchangedInferMeta
    param : [x]
  kernel :
    func : log_grad
    data_type : x

- op : not_equal
  doc : x != y, broadcast and promoted as in NumPy.
  args : (Tensor x, Tensor y)
  output : Tensor(out)
  infer_meta :
    func : CompareInferMeta
  kernel :
    func : not_equal

- op : less_than
  doc : x < y, broadcast and promoted as in NumPy.
  args : (Tensor x, Tensor y)
  output : Tensor(out)
  infer_meta :
    func : OrderInferMeta
  kernel :
    func : less_than

- op : less_equal
  doc : x <= y, broadcast and promoted as in NumPy.
  args : (Tensor x, Tensor y)
  output : Tensor(out)
  infer_meta :
    func : OrderInferMeta
  kernel :
    func : less_equal

- op : greater_than
  doc : x > y, broadcast and promoted as in NumPy.
  args : (Tensor x, Tensor y)
  output : Tensor(out)
  infer_meta :
    func : OrderInferMeta
  kernel :
    func : greater_than

- op : greater_equal
  doc : x >= y, broadcast and promoted as in NumPy.
  args : (Tensor x, Tensor y)
  output : Tensor(out)
  infer_meta :
    func : OrderInferMeta
  kernel :
    func : greater_equal

- op : transpose
  doc : A copy of x, whose axis i is axis perm[i] of x.
  args : (Tensor x, int[] perm)
  output : Tensor(out)
  infer_meta :
    func : TransposeInferMeta
  kernel :
    func : transpose
  backward : transpose_grad

- backward_op : transpose_grad
  forward : transpose (Tensor x, int[] perm) -> Tensor(out)
  args : (Tensor out_grad, int[] perm)
  output : Tensor(x_grad)
  infer_meta :
    func : TransposeGradInferMeta
  kernel :
    func : transpose_grad
  backward : transpose_double_grad

- backward_op : transpose_double_grad
  forward : transpose_grad (Tensor grad_out, int[] perm) -> Tensor(grad_x)
  args : (Tensor grad_x_grad, int[] perm)
  output : Tensor(grad_out_grad)
  invoke : transpose(grad_x_grad, perm)

# The last three ops serve indexing and the composites, and phi_sim does not export them.
- op : get_item
  doc : >-
    A copy of the slices starts:ends:steps of the axes of x. Each of decrease_axes gives
    only its element at starts, and goes. none_axes are new axes of the result.
  args : (Tensor x, int64_t[] starts, int64_t[] ends, int64_t[] steps, int[] decrease_axes = {}, int[] none_axes = {})
  output : Tensor(out)
  infer_meta :
    func : GetItemInferMeta
  kernel :
    func : get_item
  backward : get_item_grad

- backward_op : get_item_grad
  forward : get_item (Tensor x, int64_t[] starts, int64_t[] ends, int64_t[] steps, int[] decrease_axes = {}, int[] none_axes = {}) -> Tensor(out)
  args : (Tensor x, Tensor out_grad, int64_t[] starts, int64_t[] ends, int64_t[] steps, int[] decrease_axes = {}, int[] none_axes = {})
  output : Tensor(x_grad)
  infer_meta :
    func : UnchangedInferMeta
    param : [x]
  kernel :
    func : get_item_grad
    data_type : out_grad
  no_need_buffer : x
  backward : get_item_double_grad

- backward_op : get_item_double_grad
  forward : get_item_grad (Tensor x, Tensor grad_out, int64_t[] starts, int64_t[] ends, int64_t[] steps, int[] decrease_axes = {}, int[] none_axes = {}) -> Tensor(grad_x)
  args : (Tensor grad_x_grad, int64_t[] starts, int64_t[] ends, int64_t[] steps, int[] decrease_axes = {}, int[] none_axes = {})
  output : Tensor(grad_out_grad)
  invoke : get_item(grad_x_grad, starts, ends, steps, decrease_axes, none_axes)

- op : conj
  doc : The complex conjugate.
  args : (Tensor x)
  output : Tensor(out)
  infer_meta :
    func : UnchangedInferMeta
  kernel :
    func : conj
  backward : conj_grad

- backward_op : conj_grad
  forward : conj (Tensor x) -> Tensor(out)
  args : (Tensor out_grad)
  output : Tensor(x_grad)
  invoke : conj(out_grad)

- op : reduce_as
  doc : x, summed over the axes on which target broadcasts to it, in the dtype of target.
  args : (Tensor x, Tensor target)
  output : Tensor(out)
  infer_meta :
    func : ReduceAsInferMeta
  kernel :
    func : reduce_as
    data_type : x
  no_need_buffer : target
  backward : reduce_as_grad

- backward_op : reduce_as_grad
  forward : reduce_as (Tensor x, Tensor target) -> Tensor(out)
  args : (Tensor x, Tensor out_grad)
  output : Tensor(x_grad)
  infer_meta :
    func : UnchangedInferMeta
    param : [x]
  kernel :
    func : reduce_as_grad
    data_type : out_grad
  no_need_buffer : x
  backward : reduce_as_double_grad

- backward_op : reduce_as_double_grad
  forward : reduce_as_grad (Tensor x, Tensor grad_out) -> Tensor(grad_x)
  args : (Tensor grad_out, Tensor grad_x_grad)
  output : Tensor(grad_out_grad)
  invoke : reduce_as(grad_x_grad, grad_out)
