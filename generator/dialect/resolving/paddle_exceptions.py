"""Special cases that Paddle has for single ops, and that its YAML does not state."""

# As `infer_var_type`, by registered names: the output, the input that it is like, and
# the bool attribute that makes it selected rows.
VAR_TYPES: dict[str, tuple[str, str, str | None]] = {
    "assign": ("Out", "X", None),
    "lookup_table_v2_grad": ("W@GRAD", "W", "is_sparse"),
    "merge_selected_rows": ("Out", "X", None),
    "strided_slice": ("Out", "Input", None),
    "strided_slice_grad": ("Input@GRAD", "Out@GRAD", None),
}

# Forward ops with no `data_type` whose last input may have a dtype that their kernel
# lacks. They run in Paddle's programs only because those sort the inputs by name.
DTYPE_BY_NAME = ("depend", "matrix_rank_atol_rtol")
