"""Prints a TPU program that is large in one respect. Usage: shapes.py SHAPE N"""

import sys
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

DATA = "tensor<8xf32>"
HANDLE = f"tensor<!tf_type.resource<{DATA}>>"
ON_TPU = '_tpu_replicate = "step"'
Lines = Iterator[str]


def op(result: str, name: str, operands: Sequence[str], attrs: str = ON_TPU) -> str:
    """A value whose name starts with `var` is a handle, and any other is data."""

    def types(values: Sequence[str]) -> str:
        return ", ".join(HANDLE if value.startswith("var") else DATA for value in values)

    bound, inputs = f"%{result} = " if result else "", ", ".join(f"%{value}" for value in operands)
    return f'{bound}"tf.{name}"({inputs}) {{{attrs}}} : ({types(operands)}) -> ({types([result] if result else [])})'


def start(handles: int = 0) -> str:
    return f"func.func @main(%x0: {DATA}{''.join(f', %var{i}: {HANDLE}' for i in range(handles))}) -> {DATA} {{"


def metadata(mark: str = ON_TPU, replicas: int = 1) -> str:
    settings = 'num_cores_per_replica = 1, topology = "", device_assignment = [], step_marker_location = ""'
    spmd = "use_spmd_for_xla_partitioning = false"
    return op("", "TPUReplicateMetadata", [], f"{mark}, num_replicas = {replicas}, {settings}, {spmd}")


def end(value: str) -> str:
    return f"return %{value} : {DATA}\n}}"


def chain(n: int) -> Lines:
    yield from (start(), metadata())
    yield from (op(f"x{i + 1}", "Sigmoid", [f"x{i}"]) for i in range(n))
    yield end(f"x{n}")


def update(index: int, handle: str) -> Lines:
    yield op(f"old{index}", "ReadVariableOp", [handle])
    yield op(f"new{index}", "Sub", [f"old{index}", "x0"])
    yield op("", "AssignVariableOp", [handle, f"new{index}"])


def variables(n: int) -> Lines:
    yield from (start(handles=n), metadata())
    for i in range(n):
        yield from update(i, f"var{i}")
    yield end("x0")


def replicas(n: int) -> Lines:
    yield from (start(handles=n), metadata(replicas=n))
    yield op("variable", "TPUReplicatedInput", [f"var{i}" for i in range(n)], "is_mirrored_variable = true")
    yield from update(0, "variable")
    yield end("x0")


def clusters(n: int) -> Lines:
    yield start()
    for i in range(n):
        mark = f'_tpu_replicate = "step{i}"'
        yield from (metadata(mark), op(f"x{i + 1}", "Sigmoid", [f"x{i}"], mark))
    yield end(f"x{n}")


def functions(n: int) -> Lines:
    yield from (start(), metadata())
    for i in range(n):
        call = f'{ON_TPU}, f = @layer{i}, config = "", config_proto = "", executor_type = ""'
        yield op(f"x{i + 1}", "PartitionedCall", [f"x{i}"], call)
    yield end(f"x{n}")
    for i in range(n):
        yield from (f"func.func private @layer{i}(%x: {DATA}) -> {DATA} {{", op("y", "Sigmoid", ["x"], ""), end("y"))


def outside(n: int) -> Lines:
    yield from (start(), metadata())
    for i in range(n):
        yield op(f"sent{i}", "Sigmoid", [f"x{i}"])
        yield op(f"x{i + 1}", "Cos", [f"sent{i}"], f'{ON_TPU}, _xla_outside_compilation = "host{i}"')
    yield from (op("y", "Sigmoid", [f"x{n}"]), end("y"))


class Shape(NamedTuple):
    functions: Callable[[int], Lines]
    size: int


SHAPES = {
    "chain": Shape(chain, 20_000),
    "variables": Shape(variables, 5_000),
    "replicas": Shape(replicas, 2_000),
    "clusters": Shape(clusters, 1_000),
    "functions": Shape(functions, 5_000),
    "outside": Shape(outside, 2_000),
}


def main() -> None:
    name, size = sys.argv[1], int(sys.argv[2])
    kinds = ["CPU:0", "TPU_SYSTEM:0", *(f"TPU:{i}" for i in range(size if name == "replicas" else 1))]
    devices = ", ".join(f'"/job:worker/replica:0/task:0/device:{kind}"' for kind in kinds)
    print(f"module attributes {{tf.devices = [{devices}], tf.versions = {{producer = 2000 : i32}}}} {{")
    print(*SHAPES[name].functions(size), "}", sep="\n")


if __name__ == "__main__":
    main()
