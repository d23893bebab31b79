# The names that the ops of ops.yaml have in a program, and the tensor inputs that may
# stand for their attributes.

- op : tile
  backward : tile_grad, tile_double_grad
  inputs : {x : X}
  outputs : {out : Out}
  int_array :
    repeat_times :
      data_type : int
      tensor_name : RepeatTimes
      tensors_name : repeat_times_tensor
      support_tensor : true
  manual_signature : [tile, tile_grad]

- op : add
  backward : add_grad
  inputs : {x : X, y : Y}
  outputs : {out : Out}

- op : multiply
  backward : multiply_grad
  inputs : {x : X, y : Y}
  outputs : {out : Out}

- op : scale
  backward : scale_grad
  inputs : {x : X}
  outputs : {out : Out}
  scalar :
    scale :
      data_type : float
      tensor_name : ScaleTensor
    bias :
      data_type : float
      tensor_name : BiasTensor

- op : sum
  backward : sum_grad
  inputs : {x : X}
  outputs : {out : Out}
  int_array :
    axis :
      data_type : int
      support_tensor : true

- op : reshape
  backward : reshape_grad
  inputs : {x : X}
  outputs : {out : Out, xshape : XShape}
  int_array :
    shape :
      data_type : int
      tensor_name : Shape
      tensors_name : ShapeTensor

- op : concat
  backward : concat_grad
  inputs : {x : X}
  outputs : {out : Out}
  scalar :
    axis :
      data_type : int
      tensor_name : AxisTensor
  drop_empty_grad : [x_grad]

- op : split
  backward : split_grad
  inputs : {x : X}
  outputs : {out : Out}
  scalar :
    axis :
      data_type : int
      support_tensor : true

- op : split_with_num
  backward : split_with_num_grad
  inputs : {x : X}
  outputs : {out : Out}

- op : cast
  backward : cast_grad
  inputs : {x : X}
  outputs : {out : Out}

- op : full
  outputs : {out : Out}

- op : equal
  inputs : {x : X, y : Y}
  outputs : {out : Out}

- op : pad_v2
  backward : pad_v2_grad
  inputs : {x : X, constant_values : ConstantValues}
  outputs : {out : Out}

- op : circular_pad
  backward : circular_pad_grad
  inputs : {x : X}
  outputs : {out : Out}

- op : to_padded_tensor
  backward : to_padded_tensor_grad
  inputs : {x : X}
  outputs : {out : Out}

- op : subtract
  backward : subtract_grad
  inputs : {x : X, y : Y}
  outputs : {out : Out}

- op : divide
  backward : divide_grad
  inputs : {x : X, y : Y}
  outputs : {out : Out}

- op : pow
  backward : pow_grad
  inputs : {x : X, y : Y}
  outputs : {out : Out}

- op : matmul
  backward : matmul_grad
  inputs : {x : X, y : Y}
  outputs : {out : Out}

- op : abs
  backward : abs_grad
  inputs : {x : X}
  outputs : {out : Out}

- op : exp
  backward : exp_grad
  inputs : {x : X}
  outputs : {out : Out}

- op : log
  backward : log_grad
  inputs : {x : X}
  outputs : {out : Out}

- op : not_equal
  inputs : {x : X, y : Y}
  outputs : {out : Out}

- op : less_than
  inputs : {x : X, y : Y}
  outputs : {out : Out}

- op : less_equal
  inputs : {x : X, y : Y}
  outputs : {out : Out}

- op : greater_than
  inputs : {x : X, y : Y}
  outputs : {out : Out}

- op : greater_equal
  inputs : {x : X, y : Y}
  outputs : {out : Out}

- op : transpose
  backward : transpose_grad
  inputs : {x : X}
  outputs : {out : Out}

- op : get_item
  backward : get_item_grad
  inputs : {x : X}
  outputs : {out : Out}

- op : conj
  backward : conj_grad
  inputs : {x : X}
  outputs : {out : Out}

- op : reduce_as
  backward : reduce_as_grad
  inputs : {x : X, target : Target}
  outputs : {out : Out}
