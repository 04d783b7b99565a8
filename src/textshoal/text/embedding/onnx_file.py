"""The few fields of an ONNX file that `eight_bits` reads and changes. Protobuf keeps all the others as they are.

The `onnx` package knows them all, but importing it can take a second, which is longer than the change itself.
"""

from functools import cache
from mmap import ACCESS_READ, mmap
from pathlib import Path
from typing import Any

BYTES, STRING, WHOLE = "TYPE_BYTES", "TYPE_STRING", "TYPE_INT64"
ONE, MANY = "LABEL_OPTIONAL", "LABEL_REPEATED"
DATA_TYPES = {"float32": 1, "uint8": 2, "int8": 3}

# Each message's fields, with their numbers in the standard's onnx.proto.
_MESSAGES = {
    "Model": {"graph": (7, ONE, "Graph"), "opset_import": (8, MANY, "OperatorSet")},
    "OperatorSet": {"domain": (1, ONE, STRING), "version": (2, ONE, WHOLE)},
    "Graph": {"node": (1, MANY, "Node"), "initializer": (5, MANY, "Tensor")},
    "Node": {
        "input": (1, MANY, STRING),
        "output": (2, MANY, STRING),
        "op_type": (4, ONE, STRING),
        "domain": (7, ONE, STRING),
    },
    "Tensor": {
        "dims": (1, MANY, WHOLE),
        "data_type": (2, ONE, WHOLE),
        "name": (8, ONE, STRING),
        "raw_data": (9, ONE, BYTES),
    },
}


def read_model(path: Path) -> Any:
    """Return an ONNX file as a protobuf message."""
    with path.open("rb") as file, mmap(file.fileno(), 0, access=ACCESS_READ) as mapped, memoryview(mapped) as content:
        return _model_class().FromString(content)


@cache
def _model_class() -> Any:
    from google.protobuf import descriptor_pb2, descriptor_pool, message_factory

    file = descriptor_pb2.FileDescriptorProto(name="onnx_file.proto")
    for name, fields in _MESSAGES.items():
        message = file.message_type.add(name=name)
        for field, (number, label, kind) in fields.items():
            if kind in _MESSAGES:
                message.field.add(name=field, number=number, label=label, type="TYPE_MESSAGE", type_name=kind)
            else:
                message.field.add(name=field, number=number, label=label, type=kind)
    return message_factory.GetMessages([file], descriptor_pool.DescriptorPool())["Model"]
