- op : exp
  inputs : {x : X}
  outputs : {out : Out}
  scalar :
    base : {data_type : float, tensor_name : Base}

- op : pick (legacy_pick)
  int_array :
    copies : {data_type : int, tensor_name : Copies}
  manual_signature : [pick]
