# Paddle's generator knows these ops' variable types by heart, so its YAML does not say
# them. Each stands for `infer_var_type`, by registered type and with registered names.
assign :
  Out : {like : X}
lookup_table_v2_grad :
  W@GRAD : {like : W, selected_rows_if : is_sparse}
merge_selected_rows :
  Out : {like : X}
strided_slice :
  Out : {like : Input}
strided_slice_grad :
  Input@GRAD : {like : Out@GRAD}
