"""Prints the same with opgen dadce57 as with this version."""

import generated
import phi_sim
from phi_sim import static

x = phi_sim.to_tensor([1.0, 3.0], stop_gradient=False)
y = generated.exp(x, phi_sim.to_tensor(2.0))
phi_sim.tile(y, [2]).backward()
print(y.tolist(), [round(each, 3) for each in x.grad.tolist()])
print(generated.exp_(phi_sim.to_tensor([2.0]), 3).tolist())

program = static.Program()
with static.program_guard(program):
    data = static.data("data", [-1])
    index = phi_sim.to_tensor([1, 0])
    picked = generated.pick(data, index, phi_sim.to_tensor([2]))
    inputs = {"x": picked, "index": index}
    program.global_block().append_op("legacy_pick", inputs, {"out": "again"})
results = static.Executor().run(program, {"data": [5, 6]}, [picked, "again"])
print(*(each.tolist() for each in results))
