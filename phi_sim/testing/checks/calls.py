"""The checks that an op runs, and gives the same results however it is called."""

from __future__ import annotations

import numpy as np

from phi_sim.values.meta import meta_of

from ..case import Case
from ..comparing import rerun_difference
from ..errors import FAULTS, Evidence, Mismatch, Refused, error_text
from ..examination import Examination
from ..orders import label_of
from ..standalone.evaluation import LAYOUTS, name_in
from ..values import flat
from .agreement import require_agreement


def check_runs(exam: Examination, case: Case) -> None:
    """The op and each grad op run, and each gradient has the shape of its input."""
    orders = exam.orders(case)
    for order in range(1, orders.top + 1):
        op = exam.subject.op.op_of_order(order)
        try:
            values = orders.values if order == orders.top else orders.compute(order)
        except FAULTS as error:
            check = error.check if isinstance(error, Mismatch) else ""
            raise Mismatch(error_text(error), op=op, check=check) from error
        for name, gradient in values[order].items():
            if (found := meta_of(gradient)) != (wanted := meta_of(orders.data[name])):
                message = f"{label_of(order, name)} is {found}, but {name} is {wanted}"
                evidence = Evidence(orders.request(order), order, name, wanted)
                raise Mismatch(message, evidence, op=op, check="infer-meta")


def check_inputs_unchanged(exam: Examination, case: Case) -> None:
    orders, op = exam.orders(case), exam.subject.op
    for order in range(orders.top + 1):
        for name, after in orders.compute(order, reads_inputs=True)[-1].items():
            found = rerun_difference(after, orders.data[name], exact=True)
            if found and name_in(name) not in op.writes:
                message = f"the kernel changed {name}, which now has {found}"
                request = orders.request(order, reads_inputs=True)
                evidence = Evidence(request, 0, name, orders.data[name])
                raise Mismatch(message, evidence, op=op.op_of_order(order))


def check_repeatable(exam: Examination, case: Case) -> None:
    orders, op = exam.orders(case), exam.subject.op
    advice = (
        "take its random numbers from the runtime's global generator"
        if exam.provided.random
        else f'write @register_samples("{op.name}", random=True)'
    )
    for order, again in enumerate(orders.compute()):
        for name, first in orders.values[order].items():
            if found := rerun_difference(again[name], first):
                raise Mismatch(
                    f"in a second call, {label_of(order, name)} has {found}\n(The"
                    " kernel may read memory that it has not written. If the op is"
                    f" random, {advice}.)",
                    Evidence(orders.request(), order, name, orders.request()),
                    op=op.op_of_order(order),
                )


def check_strides(exam: Examination, case: Case) -> None:
    """The results do not depend on how the inputs lie in memory."""
    orders = exam.orders(case)
    if exam.provided.random or not exam.subject.takes_strides(case.dtype, case.device):
        return
    for layout in LAYOUTS:
        how = f"with inputs {layout}"
        try:
            require_agreement(exam, orders, orders, how, layout=layout)
        except Mismatch:
            raise
        except FAULTS as error:
            message = f"{how}, the op raises {error_text(error)}"
            if not (isinstance(error, Refused) and exam.provided.guessed):
                raise Mismatch(message) from error
            exam.warn("strides", message, case)


def check_in_place(exam: Examination, case: Case) -> None:
    """The in-place form gives the same results, and leaves them in its inputs."""
    orders, replaced = exam.orders(case), exam.subject.op.in_place
    pairs = {
        label: label.replace(name_in(label), replaced[name_in(label)], 1)
        for label in case.tensors
        if name_in(label) in replaced
    }
    sizes = {label: flat(data).size for label, data in orders.outputs.items()}
    if not pairs or any(
        flat(case.tensors[label]).size != sizes.get(output)
        for label, output in pairs.items()
    ):
        return  # a result does not fit its input, as after a broadcast
    try:
        outputs, inputs = orders.compute(0, in_place=True, reads_inputs=True)
    except Refused as refusal:
        note = f"the in-place form rejects {case.origin} in {case.dtype}: {refusal}"
        exam.notes.setdefault("in-place", note)
        return
    # With a gradient to take, the runtime may work on a copy. So this comes first.
    require_agreement(exam, orders, orders, "in place", top=0, in_place=True)
    for label, output in pairs.items():
        if not np.array_equal(flat(inputs[label]), flat(outputs[output]), True):
            request = orders.request(0, in_place=True, reads_inputs=True)
            raise Mismatch(
                f"after the in-place call, {label} does not hold {output}",
                Evidence(request, 0, label, outputs[output]),
            )
    try:
        orders.compute(1, in_place=True)
    except FAULTS:  # the gradient may need the input that was overwritten
        return
    require_agreement(exam, orders, orders, "in place", top=1, in_place=True)


def check_subsets(exam: Examination, case: Case) -> None:
    """Each gradient is the same when no other is wanted."""
    orders = exam.orders(case)
    for order, gradients in list(enumerate(orders.values))[1:]:
        for name in gradients if len(gradients) > 1 else ():
            how = f"asked for {label_of(order, name)} alone"
            try:
                alone = orders.compute(order, only=name)[order][name]
            except FAULTS as error:
                raise Mismatch(f"{how}: {error_text(error)}") from error
            if found := rerun_difference(alone, gradients[name]):
                requests = orders.request(order, only=name), orders.request(order)
                evidence = Evidence(requests[0], order, name, requests[1])
                raise Mismatch(f"{how}, it has {found}", evidence)
