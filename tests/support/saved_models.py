"""Small saved models, in the two formats that Paddle writes."""

import json

from generator.evidence.saved_models.program_desc import program_class

INT, FLOAT, BLOCK, VAR = 0, 1, 8, 13


def program_op(type, inputs=None, outputs=None, **attrs):
    """Slots map to their numbers of variables, and attributes to their type codes."""

    def slots(counts):
        return [
            {"name": name.encode(), "variables": [b"v"] * count}
            for name, count in (counts or {}).items()
        ]

    return {
        "type": type.encode(),
        "inputs": slots(inputs),
        "outputs": slots(outputs),
        "attrs": [
            {"name": name.encode(), "type": code, "block": int(code == BLOCK)}
            for name, code in attrs.items()
        ],
    }


def program(*blocks):
    listed = [{"index": index, "ops": ops} for index, ops in enumerate(blocks)]
    return program_class()(blocks=listed).SerializeToString()


def pir_op(name, inputs=(1,), nested=None, **attrs):
    """An input of 0 is absent. Attributes map to such types as `0.a_i32`."""
    op = {
        "#": name,
        "A": [{"N": key, "AT": {"#": type, "D": []}} for key, type in attrs.items()],
        "I": [{"%": value} for value in inputs],
        "O": [{"%": 9}],
    }
    return op | ({"regions": [{"blocks": [{"ops": nested}]}]} if nested else {})


def pir(*ops):
    regions = [{"blocks": [{"ops": [{"#": "p", "A": [0, 1, 1, "w"]}, *ops]}]}]
    heading = {"magic": "pir", "version": 1}
    return json.dumps({"base_code": heading, "program": {"regions": regions}}).encode()
