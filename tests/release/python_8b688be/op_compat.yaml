# The names that the ops have in a program, and the tensor inputs that may stand for
# their attributes.

- op : sine_wave
  backward : sine_wave_grad
  inputs : {x : X}
  outputs : {out : Out}
  scalar :
    frequency :
      data_type : float
      tensor_name : FrequencyTensor
