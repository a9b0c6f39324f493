"""Writes cases for the ops and forms that `../shared/stablehlo/cases` lacks, with the numbers of TensorFlow's kernels.

    $(../shared/reference/setup)/venv/bin/python -B -O snapshots/xla/make_cases.py target/stablehlo-cases
    ../shared/stablehlo/run --cases target/stablehlo-cases

`-O` lifts the recorder's demand that results have static types, which here the lowering must find.
"""

import sys
from collections.abc import Callable, Iterator
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[2] / "../shared/stablehlo"))

import numpy as np
import tensorflow as tf
from recording import FUNCTIONAL, HALF, RELATIVE, Case, bools, f32, floats, i32, ints, op, positive, write
from tensorflow.compiler.tf2xla.python import xla

INF, NAN = np.inf, np.nan
EDGES = f32([-INF, -1e30, -89, -6, -2.5, -1, -0.5, -1e-8, -0.0, 0, 1e-8, 0.3, 0.5, 1, 1.5, 2.5, 6, 89, 1e30, INF, NAN])
SEEDS = i32([7, -3])
Cases = Iterator[Case]


def complexes(*shape: int) -> np.ndarray:
    parts = np.random.default_rng(len(shape)).uniform(-2, 2, (2, *shape))
    return np.asarray(parts[0] + 1j * parts[1], np.complex64)


def gradient(name: str, function: Callable[..., tf.Tensor], *inputs: object) -> Case:
    """A function, and the gradient of its squares for each input."""

    def both(*values: tf.Tensor) -> list[tf.Tensor]:
        with tf.GradientTape() as tape:
            tape.watch(values)
            result = function(*values)
            loss = tf.reduce_sum(result * result)
        return [result, *map(tf.convert_to_tensor, tape.gradient(loss, values))]

    return Case(name, both, list(inputs), (1e-3, 1e-4))


def imported(name: str, function: Callable[..., object], *inputs: object) -> Case:
    """A function as the importer gives it, with its graph and without inferred shapes."""
    return Case(name, function, list(inputs), (1e-3, 1e-4), passes="symbol-dce")


def math() -> Cases:
    for kind in [
        "Acos",
        "Acosh",
        "Asin",
        "Asinh",
        "Atan",
        "Atanh",
        "Cosh",
        "Sinh",
        "Inv",
        "IsInf",
        "Rint",
        "Erf",
        "Erfc",
    ]:
        yield op(kind, x=EDGES)
    for kind in ("Erf", "Erfc"):
        yield op(kind, "double", x=np.linspace(-6, 12, 91), tolerance=(1e-12, 0))
        yield op(kind, "single", x=f32(np.linspace(-6, 6, 97)), tolerance=(1e-5, 0))
    for kind in ["Tan", "Lgamma", "Digamma", "BesselI1e", "BesselI1", "OnesLike"]:
        yield op(kind, x=positive(7))
    for kind in ("Erfinv", "Ndtri"):
        yield op(kind, x=floats(9, low=0.01, high=0.99))
    for kind in ("Selu", "Softsign"):
        yield op(kind, features=EDGES[1:-2])
    for kind in ("Angle", "Real", "Imag", "Conj"):
        yield op(kind, input=complexes(5))
    for kind in ["ComplexAbs", "Exp", "Sqrt", "Sign", "Square", "Sigmoid"]:
        yield op(kind, "complex", x=complexes(5))
    for kind in ("Invert", "PopulationCount", "Abs", "Neg", "Round"):
        yield op(kind, "int", x=ints(7, low=-999, high=999))
    for kind in [
        "Atan2",
        "Xdivy",
        "Xlogy",
        "Xlog1py",
        "NextAfter",
        "TruncateDiv",
        "TruncateMod",
        "Mod",
        "ApproximateEqual",
    ]:
        names = {"Atan2": ("y", "x"), "NextAfter": ("x1", "x2")}.get(kind, ("x", "y"))
        x, y = np.broadcast_arrays(f32([[0], [-7.5], [2]]), f32([0, 2, -0.75]))
        yield op(kind, **dict(zip(names, (x.copy(), y.copy()), strict=False)))
    for kind in ("BitwiseOr", "BitwiseXor", "LeftShift", "RightShift", "TruncateDiv", "Mod", "Add"):
        yield op(kind, "int", x=i32([[-17], [17]]), y=i32([-1, 1, 4, 40]))
    for kind in ("FloorDiv", "FloorMod", "RightShift"):
        yield op(kind, "unsigned", x=np.array([[200], [7]], np.uint8), y=np.array([1, 3, 130], np.uint8))
    yield op("Complex", real=floats(3), imag=floats(3))
    yield op("Zeta", x=floats(4, low=1.5, high=4), q=positive(4))
    yield op("Polygamma", a=f32([1, 2, 3]), x=positive(3))
    yield op("AddN", "many", inputs=[floats(2)] * 21)
    yield op("Cast", "truncating", x=f32([1.0009, -2.7777, NAN]), DstT=tf.float16, Truncate=True, tolerance=(0, 0))
    yield op("Cast", "complex", x=complexes(3), DstT=tf.float32)
    yield op("Bitcast", "narrower", input=i32([1, -2]), type=tf.uint8)
    yield op("ReluGrad", "not_finite", gradients=f32([NAN, INF, 1]), features=f32([-1, -1, NAN]))
    yield op("ClipByValue", "nan", t=f32([NAN, -3, 3]), clip_value_min=f32(-1), clip_value_max=f32(2))
    for function in (tf.nn.selu, tf.nn.softsign, tf.math.reciprocal, tf.nn.log_softmax, tf.nn.gelu):
        yield gradient(f"gradient_{function.__name__}", function, floats(2, 5))


def reductions() -> Cases:
    yield op("ArgMin", input=f32([[3, 1, 1], [NAN, 2, 0], [INF, INF, INF]]), dimension=1)
    yield op("ArgMax", "nan", input=f32([[NAN, 1, 2], [1, NAN, 0]]), dimension=1)
    yield op("Max", "nan", input=f32([[NAN, 1], [1, 2]]), axis=1)
    yield op("Min", "unsigned", input=np.array([[200, 255], [3, 130]], np.uint8), axis=1)
    yield op("Mean", "bytes", input=np.full((2, 40), 100, np.int8), axis=1)
    yield Case("sum_no_axes", lambda x: tf.reduce_sum(x, []), [floats(2, 3)])
    yield op("EuclideanNorm", input=floats(2, 3, 4), axis=[0, 2], keep_dims=True)
    yield op("Cumprod", x=floats(3, 4), axis=1, exclusive=True)
    yield op("CumulativeLogsumexp", x=f32([-INF, -INF, 100, 101, -3]), axis=0)
    yield op("TopKV2", "zeros", input=f32([-0.0, 0, -1, -0.0]), k=3)
    yield op("NthElement", input=floats(2, 7), n=2, reverse=True)
    yield op(
        "InTopKV2", predictions=f32([[1, 2, 2], [3, 2, 1], [NAN, 1, 0], [1, 2, 3]]), targets=i32([2, 1, 1, 5]), k=1
    )
    for kind in ("LowerBound", "UpperBound"):
        yield op(kind, sorted_inputs=f32([[0, 3, 3, 9]]), values=f32([[3, -1, 10, 4]]))
    yield op("Bucketize", input=f32([[-5, 0], [10, 150], [NAN, 5]]), boundaries=[0, 10, 100])
    yield Case("sort", lambda x: [tf.sort(x, 0), tf.argsort(x, direction="DESCENDING")], [floats(4, 5)])
    yield op("Bincount", arr=i32([1, 1, 4, 9]), size=5, weights=floats(4))
    yield op("DenseBincount", input=i32([[1, 1, 7], [0, 2, 2]]), size=4, weights=f32([]))
    for kind in ("UnsortedSegmentMax", "UnsortedSegmentMin", "UnsortedSegmentProd"):
        yield op(kind, data=floats(4, 2), segment_ids=i32([2, 0, 2, -1]), num_segments=4)


def layout() -> Cases:
    for mode in ("REFLECT", "SYMMETRIC"):
        yield gradient(
            f"mirror_pad_{mode.lower()}", lambda x, mode=mode: tf.pad(x, [[2, 1], [0, 3]], mode), floats(3, 4)
        )
    yield op("Roll", input=floats(4, 5), shift=i32([-6, 2, 1]), axis=[0, -1, 0])
    yield op("ReverseSequence", input=floats(4, 2, 3), seq_lengths=i32([0, 4, 2]), seq_dim=0, batch_dim=2)
    yield op("Reverse", tensor=floats(2, 3), dims=[False, True])
    yield op("ConjugateTranspose", x=complexes(2, 3), perm=[1, 0])
    yield op("SpaceToBatchND", input=floats(2, 3, 5, 2), block_shape=[2, 3], paddings=[[1, 0], [0, 1]])
    yield op("BatchToSpaceND", input=floats(12, 2, 2, 2), block_shape=[2, 3], crops=[[1, 0], [0, 2]])
    yield op("SpaceToBatch", input=floats(1, 3, 4, 2), paddings=[[1, 0], [0, 2]], block_size=2)
    yield op("BatchToSpace", input=floats(4, 2, 3, 2), crops=[[1, 0], [0, 2]], block_size=2)
    yield op("SpaceToDepth", input=floats(2, 4, 6, 3), block_size=2)
    yield op("DepthToSpace", input=floats(2, 2, 3, 8), block_size=2)
    yield op("Concat", concat_dim=1, values=[floats(2, 1), floats(2, 3)])
    yield op("LinSpace", start=f32(-1), stop=f32(2), num=7)
    yield op("OneHot", "bytes", indices=np.array([0, 255], np.uint8), depth=300, on_value=True, off_value=False)
    yield op("DataFormatDimMap", x=i32([0, 1, -1, 2]))
    yield op("DataFormatVecPermute", x=ints(4, 2))
    yield op("InvertPermutation", x=i32([2, 0, 3, 1]))
    yield op("UnravelIndex", indices=i32([5, 23, 0]), dims=i32([2, 3, 4]))
    yield op("Gather", params=floats(5, 2), indices=i32([4, 0]))
    yield op(
        "GatherV2",
        "batched_past_axis",
        params=floats(2, 3, 5, 2),
        indices=ints(2, 4, 1, low=0, high=5),
        axis=2,
        batch_dims=1,
    )
    yield op(
        "SparseToDense",
        sparse_indices=i32([[0, 1], [2, 0]]),
        output_shape=[3, 2],
        sparse_values=floats(2),
        default_value=f32(9),
    )
    for kind in ("TensorScatterSub", "TensorScatterMax", "TensorScatterMin"):
        yield op(kind, tensor=floats(3, 2), indices=i32([[2], [0], [2]]), updates=floats(3, 2))
    yield op("DynamicStitch", "repeated", indices=[[2, 0], [2, 1]], data=[floats(2, 3), floats(2, 3)])
    cut = {"begin": [3, 0], "end": [0, 0], "strides": [-2, 1], "end_mask": 2}
    yield op("TensorStridedSliceUpdate", input=floats(4, 3), value=floats(2, 3), **cut)
    yield Case("computed_column", lambda x, i: x[:, i, None], [floats(4, 3, 2), i32(-1)])
    yield Case("computed_index_and_range", lambda x, i: x[i, 1:3], [floats(4, 5), i32(2)])
    yield Case("computed_index_and_stride", lambda x, i: x[None, ::-2, ..., i], [floats(4, 5, 3), i32(-2)])
    yield Case("computed_slice_to_end", lambda x, i: tf.slice(x, [i, 0], [2, -1]), [floats(4, 5), i32(1)])
    yield gradient("gradient_of_computed_index", lambda x: x[tf.argmax(x[:, 0])], floats(4, 3))
    yield gradient("gradient_of_concat", lambda x, y: tf.tile(tf.concat([x, y], 1), [2, 1]), floats(2, 3), floats(2, 1))


def algebra() -> Cases:
    for number, (equation, *shapes) in enumerate(
        [
            ("ii->i", [3, 3]),
            ("ijk->ki", [2, 3, 4]),
            ("i->ii", [3]),
            ("iij,jk->ik", [2, 2, 3], [3, 4]),
            ("...ij,...jk->...ik", [2, 1, 2, 3], [4, 3, 2]),
            ("a,b->ba", [2], [3]),
            ("ab,ab->", [1, 3], [1, 3]),
        ]
    ):
        yield op("Einsum", str(number), inputs=[floats(*shape) for shape in shapes], equation=equation)
    yield op("BatchMatMul", x=complexes(2, 3, 2), y=complexes(2, 3, 4), adj_x=True)
    yield op("BatchMatMulV3", x=ints(2, 2, 3, dtype=np.int8), y=ints(3, 2, dtype=np.int8), Tout=tf.int32)
    yield op("Cross", a=floats(2, 3), b=floats(2, 3))
    yield op("Diag", diagonal=floats(2, 3))
    yield op("DiagPart", input=floats(2, 3, 2, 3))
    yield op("MatrixDiag", diagonal=floats(2, 3))
    yield op("MatrixDiagPart", input=floats(2, 3, 4))
    yield op("MatrixSetDiag", input=floats(2, 3, 4), diagonal=floats(2, 3))
    yield op("MatrixBandPart", "computed", input=floats(4, 4), num_lower=i32(1), num_upper=i32(-1))
    for align in ("LEFT_RIGHT", "RIGHT_LEFT"):
        band = {"k": [-2, 1], "align": align}
        yield op("MatrixDiagPartV3", align, input=floats(2, 3, 4), padding_value=f32(9), **band)
        yield op("MatrixSetDiagV3", align, input=floats(2, 3, 4), diagonal=floats(2, 4, 3), **band)
        yield op("MatrixDiagV3", align, diagonal=floats(4, 3), num_rows=3, num_cols=4, padding_value=f32(9), **band)
    matrices = f32([[[0, 2, 1], [3, 1, -1], [1, 1, 4]], [[2, 0, 0], [1, -3, 0], [5, 1, 1]]])
    yield Case("cholesky", lambda x: tf.linalg.cholesky(tf.matmul(x, x, transpose_b=True)), [matrices])
    yield op("MatrixTriangularSolve", matrix=matrices[1], rhs=floats(2, 3, 2), adjoint=True)
    yield op("MatrixSolve", matrix=matrices, rhs=floats(2, 3, 2), adjoint=True)
    yield op("MatrixInverse", input=matrices)
    yield op("MatrixInverse", "complex", input=complexes(3, 3))
    yield op("MatrixDeterminant", input=np.concatenate([matrices, np.ones((1, 3, 3), np.float32)]))
    yield op("LogMatrixDeterminant", input=matrices)
    yield op("TridiagonalMatMul", superdiag=floats(1, 4), maindiag=floats(1, 4), subdiag=floats(1, 4), rhs=floats(4, 2))
    for kind in ("FFT", "IFFT2D", "FFT3D"):
        yield op(kind, input=complexes(2, 3, 4))
    yield op("RFFT2D", input=floats(3, 5), fft_length=[2, 4])
    yield Case("irfft", lambda x: tf.signal.irfft(tf.signal.rfft(x), [6]), [floats(2, 8)])


def windows() -> Cases:
    yield gradient(
        "conv_3d",
        lambda x, k: tf.nn.conv3d(x, k, [1, 2, 1, 2, 1], "SAME"),
        floats(2, 4, 3, 5, 2),
        floats(2, 3, 2, 2, 3),
    )
    yield gradient("conv_1d", lambda x, k: tf.nn.conv1d(x, k, 2, "VALID"), floats(2, 8, 2), floats(3, 2, 3))
    yield gradient(
        "conv_atrous", lambda x, k: tf.nn.atrous_conv2d(x, k, 2, "SAME"), floats(1, 5, 6, 2), floats(3, 2, 2, 3)
    )
    yield gradient(
        "conv_transposed",
        lambda x, k: tf.nn.conv2d_transpose(x, k, [1, 6, 5, 3], 2, "SAME"),
        floats(1, 3, 3, 2),
        floats(3, 3, 3, 2),
    )
    yield op("Conv", input=floats(1, 5, 4, 2), filter=floats(2, 3, 2, 3), strides=[1, 2, 1, 1], padding="SAME")
    for pool in (tf.nn.max_pool3d, tf.nn.avg_pool3d):
        yield gradient(pool.__name__, lambda x, pool=pool: pool(x, [2, 3, 2], [2, 2, 1], "SAME"), floats(1, 3, 4, 3, 2))
    window = {"ksize": [1, 2, 3, 1], "strides": [1, 2, 2, 1], "padding": "SAME"}
    yield gradient("max_pool_v2", lambda x: tf.raw_ops.MaxPoolV2(input=x, **window), floats(1, 5, 4, 2))
    yield Case(
        "max_pool_grad_grad",
        lambda x, g: tf.raw_ops.MaxPoolGradGrad(
            orig_input=x, orig_output=tf.raw_ops.MaxPool(input=x, **window), grad=g, **window
        ),
        [floats(1, 5, 4, 2)] * 2,
    )
    yield op("AvgPool", "half", value=floats(1, 5, 4, 2, dtype=np.float16), tolerance=HALF, **window)
    yield gradient("local_response", lambda x: tf.nn.lrn(x, 2, 1.5, 0.3, 0.75), floats(1, 2, 2, 7))
    norm = {
        "x": floats(2, 3, 3, 2),
        "scale": floats(2),
        "offset": floats(2),
        "mean": floats(2),
        "variance": positive(2),
    }
    yield op("FusedBatchNorm", keep=3, **norm)
    yield op("FusedBatchNormV2", keep=3, is_training=False, **norm)
    yield gradient(
        "frozen_batch_norm",
        lambda x, scale: tf.compat.v1.nn.fused_batch_norm(x, scale, scale, [1.0, -1], [0.5, 2], is_training=False)[0],
        floats(2, 3, 3, 2),
        floats(2),
    )
    yield op(
        "ExtractImagePatches",
        images=floats(1, 5, 6, 2),
        rates=[1, 2, 1, 1],
        ksizes=[1, 2, 3, 1],
        strides=[1, 2, 2, 1],
        padding="SAME",
    )


def images() -> Cases:
    for label, options in (
        ("plain", {}),
        ("corners", {"align_corners": True}),
        ("halves", {"half_pixel_centers": True}),
    ):
        for kind in ("ResizeBilinear", "ResizeNearestNeighbor"):
            resize = getattr(tf.raw_ops, kind)
            yield gradient(
                f"{kind}_{label}", lambda x, f=resize, o=options: f(images=x, size=[7, 3], **o), floats(1, 3, 5, 2)
            )
    boxes = {"boxes": floats(12, 4), "scores": floats(12), "iou_threshold": f32(0.2), "score_threshold": f32(-1)}
    yield op("NonMaxSuppressionV4", max_output_size=9, pad_to_max_output_size=True, **boxes)
    pixels = floats(2, 3, 4, 3, low=0, high=1)
    yield op("RGBToHSV", images=pixels)
    yield op("HSVToRGB", images=pixels)
    yield op("AdjustHue", images=pixels, delta=f32(-0.3))
    yield op("AdjustSaturation", images=pixels, scale=f32(1.7))
    yield op("AdjustContrastv2", images=pixels, contrast_factor=f32(0.4))
    yield gradient(
        "fake_quant_fixed", lambda x: tf.quantization.fake_quant_with_min_max_args(x, -1.1, 1.3, 4), floats(20)
    )
    ties = f32((np.arange(-120, 140) + 0.5) * 2.4 / 255)
    yield op("FakeQuantWithMinMaxVars", "ties", inputs=ties, min=f32(-1.1), max=f32(1.3))
    yield gradient("fake_quant_learnt", tf.quantization.fake_quant_with_min_max_vars, floats(20), f32(-1), f32(0.7))
    yield gradient(
        "fake_quant_channels",
        tf.quantization.fake_quant_with_min_max_vars_per_channel,
        floats(9, 2),
        f32([-1, 0.2]),
        f32([1, 1.5]),
    )
    bounds = {"input": floats(5, 3), "input_min": f32(-1), "input_max": f32(1.5)}
    yield op("QuantizeAndDequantizeV2", range_given=True, num_bits=4, **bounds)
    yield op("QuantizeAndDequantizeV3", range_given=False, num_bits=5, **bounds)


def random() -> Cases:
    for dtype in (tf.float16, tf.float32, tf.float64):
        yield Case(
            f"uniform_{dtype.name}",
            lambda seeds, t=dtype: tf.random.stateless_uniform([3, 5], seeds, dtype=t),
            [SEEDS],
            RELATIVE,
        )
        yield Case(
            f"normal_{dtype.name}",
            lambda seeds, t=dtype: tf.random.stateless_normal([3, 5], seeds, dtype=t),
            [SEEDS],
            HALF,
        )
    for dtype in (tf.int32, tf.int64):
        yield Case(
            f"integers_{dtype.name}", lambda seeds, t=dtype: tf.random.stateless_uniform([7], seeds, -5, 90, t), [SEEDS]
        )
        yield Case(
            f"bits_{dtype.name}", lambda seeds, t=dtype: tf.random.stateless_uniform([7], seeds, None, None, t), [SEEDS]
        )
    yield op("StatelessRandomUniform", shape=[2, 3], seed=SEEDS)
    yield op("StatelessMultinomial", logits=f32([[0, 1, -INF, 0.5], [3, 0, 2, 1]]), num_samples=9, seed=SEEDS)

    def spread(mean: tf.Tensor) -> list[tf.Tensor]:
        drawn = [
            tf.random.normal([8192], mean),
            tf.random.truncated_normal([8192], mean),
            tf.random.stateless_truncated_normal([8192], [1, 2], mean),
        ]
        return [
            tf.abs(tf.math.reduce_std(x) - wanted) < 0.04 for x, wanted in zip(drawn, (1, 0.88, 0.88), strict=False)
        ]

    def choices(x: tf.Tensor) -> list[tf.Tensor]:
        shuffled, dice = tf.random.shuffle(x), tf.random.uniform([999], 1, 7, tf.int32)
        classes = tf.random.categorical([[0, -INF, 0]], 99)
        return [
            tf.sort(shuffled),
            tf.reduce_any(shuffled != x),
            tf.reduce_min(dice),
            tf.reduce_max(dice),
            tf.reduce_all(classes != 1),
        ]

    yield Case("spread", spread, [f32(3)])
    yield Case("choices", choices, [np.arange(50, dtype=np.int32)])


def own() -> Cases:
    """XLA's own ops have no other kernel, so NumPy gives the numbers."""
    add = tf.function(lambda a, b: a + b).get_concrete_function(tf.TensorSpec([]), tf.TensorSpec([]))
    less = tf.function(lambda a, b: a < b).get_concrete_function(tf.TensorSpec([]), tf.TensorSpec([]))
    cases: dict[str, tuple[Callable[..., object], Callable[..., object]]] = {
        "reduce": (lambda x: xla.reduce(x, 0.0, [1], add), lambda x: x.sum(1)),
        "reduce_window": (lambda x: xla.reduce_window(x, 0.0, add, [2, 1]), lambda x: x[1:] + x[:-1]),
        "sort": (lambda x: xla.variadic_sort([x], 0, comparator=less, is_stable=True), lambda x: np.sort(x, 0)),
        "pad": (lambda x: xla.pad(x, 0.0, [1, 0], [0, -1], [0, 0]), lambda x: np.pad(x[:, :-1], [[1, 0], [0, 0]])),
        "slice": (lambda x: xla.dynamic_slice(x, [5, 1], [2, 2]), lambda x: x[1:, 1:3]),
        "split": (
            lambda x: tf.raw_ops.XlaSplitND(input=x, N=4, num_splits=[2, 2], paddings=[1, 0])[1],
            lambda x: x[:2, 2:],
        ),
        "concat": (
            lambda x: tf.raw_ops.XlaConcatND(inputs=[x, -x, x, x], num_concats=[2, 2], paddings=[1, 0]),
            lambda x: np.block([[x, -x], [x, x]])[:-1],
        ),
        "barrier": (xla.optimization_barrier, lambda x: x),
    }
    for name, (function, meaning) in cases.items():
        yield Case(name, function, [floats(3, 4)], passes=FUNCTIONAL, meaning=meaning)


def corners() -> Cases:
    """Empty tensors, scalars, truth values and narrow types."""
    yield op("MatMul", "empty", a=floats(2, 0), b=floats(0, 3))
    yield op("Mean", "empty", input=floats(2, 0), axis=1)
    yield op("Max", "empty", input=floats(2, 0), axis=1)
    yield op("PadV2", "empty", input=floats(0, 2), paddings=[[1, 1], [0, 0]], constant_values=f32(3))
    yield op("ScatterNd", "empty", indices=ints(0, 1), updates=floats(0, 2), shape=[3, 2])
    yield op("UnsortedSegmentSum", "empty", data=floats(0, 2), segment_ids=ints(0), num_segments=2)
    yield op("UnsortedSegmentSum", "scalar_id", data=floats(2), segment_ids=i32(1), num_segments=3)
    yield op("StridedSliceGrad", "empty", shape=[3], begin=[2], end=[1], strides=[1], dy=floats(0))
    yield op(
        "Conv2DBackpropFilter",
        "empty",
        input=floats(0, 3, 3, 1),
        filter_sizes=[2, 2, 1, 1],
        out_backprop=floats(0, 2, 2, 1),
        strides=[1] * 4,
        padding="VALID",
    )
    yield op("GatherNd", "one_row", params=floats(3, 2), indices=i32([2, 1]))
    yield op("GatherNd", "ignoring", params=floats(3, 2), indices=i32([[2], [3], [-1]]), bad_indices_policy="IGNORE")
    yield op("GatherV2", "truths", params=bools(4, 2), indices=np.array([3, 0], np.int64), axis=0)
    yield op("ArgMax", "truths", input=bools(3, 5), dimension=1)
    yield op("TopKV2", "unsigned", input=np.array([3, 200, 130, 200], np.uint8), k=3)
    yield op("Cumsum", "one", x=floats(1), axis=0, exclusive=True)
    yield op("Relu6", "nan", features=EDGES)
    yield op("Relu", "int", features=ints(5))
    yield op("Softplus", "edges", features=EDGES)
    yield op("Elu", "edges", features=EDGES)
    yield op("FloorMod", "edges", x=f32([[5], [-5], [INF], [0]]), y=f32([INF, -INF, 0, -3]))
    yield op("Pow", "edges", x=EDGES[:, None], y=f32([-INF, -1, 0, 0.5, 3, INF, NAN]))
    yield op("Softmax", "masked", logits=f32([[0, -INF, 1], [-INF, -INF, -INF]]))
    yield op("Cast", "unsigned", x=np.array([2**63 + 1], np.uint64), DstT=tf.float32)
    yield op("Equal", "unlike", x=floats(2), y=floats(3), incompatible_shape_error=False)
    yield op(
        "MaxPool",
        "explicit",
        input=floats(1, 4, 4, 1),
        ksize=[1, 3, 3, 1],
        strides=[1, 2, 1, 1],
        padding="EXPLICIT",
        explicit_paddings=[0, 0, 1, 2, 0, 1, 0, 0],
    )
    yield op(
        "ResizeBilinear",
        "bytes",
        images=np.array([[[[0], [255]], [[9], [70]]]], np.uint8),
        size=[3, 1],
        align_corners=True,
    )
    yield op("Select", "scalar", condition=np.array(True), x=floats(2, 3), y=floats(2, 3))
    yield op("ClipByValue", "tensors", t=ints(4), clip_value_min=i32([-1, 0, 1, 2]), clip_value_max=i32([1, 2, 3, 4]))
    half = {"dtype": np.float16}
    yield op(
        "FusedBatchNormV3",
        "half",
        keep=3,
        x=floats(2, 2, 2, 3, **half),
        scale=floats(3),
        offset=floats(3),
        mean=f32([]),
        variance=f32([]),
        tolerance=HALF,
    )
    for kind in ("Erf", "Sinh", "Asinh", "Sigmoid"):
        yield op(kind, "half", x=floats(9, low=-9, high=9, **half), tolerance=HALF)
    yield op("LogSoftmax", "half", logits=floats(2, 5, **half), tolerance=HALF)


def programs() -> Cases:
    def collect(x: tf.Tensor) -> tf.Tensor:
        items = tf.TensorArray(tf.float32, tf.shape(x)[0])
        for_each = lambda i, items: (i + 1, items.write(i, tf.cond(x[i, 0] > 0, lambda: x[i], lambda: -x[i])))
        return tf.while_loop(lambda i, _: i < tf.shape(x)[0], for_each, (0, items))[1].concat()

    def shuffle(x: tf.Tensor, order: tf.Tensor) -> tf.Tensor:
        return tf.TensorArray(tf.float32, 3).scatter(order, x).gather([2, 0])

    def checked(x: tf.Tensor) -> tf.Tensor:
        with tf.control_dependencies([tf.debugging.Assert(tf.size(x) < 9, [x])]):
            return x * tf.debugging.check_numerics(2.0, "factor")

    def stacked(x: tf.Tensor) -> tf.Tensor:
        for _ in range(3):
            x = tf.scan(lambda a, b: tf.tanh(a + b), x)
        return x

    def recur(x: tf.Tensor, bias: tf.Tensor) -> tf.Tensor:
        steps = tf.TensorArray(tf.float32, 4).unstack(x)
        step = lambda i, h: (i + 1, tf.tanh(h * steps.read(i) + bias))
        return tf.while_loop(lambda i, _: i < 4, step, (0, x[0]), maximum_iterations=4)[1]

    # Traced without the batch's size, the gradient gets each size from a list.
    specs = [tf.TensorSpec([4, None, 2]), tf.TensorSpec([2])]
    for_any_batch = tf.function(gradient("", recur).function, specs, autograph=False).get_concrete_function()

    yield imported("gradient_for_any_batch", for_any_batch, floats(4, 3, 2), floats(2))
    yield imported(
        "counts", lambda x: tf.math.bincount(x, minlength=5, maxlength=5, axis=-1), i32([[1, 4, 1], [0, 7, 2]])
    )
    yield imported("collect", collect, floats(4, 2))
    yield imported("shuffle", shuffle, floats(3, 2), i32([1, 2, 0]))
    yield imported("checked", checked, floats(3))
    yield imported("stacked", stacked, floats(4, 2))
    yield imported("nested_maps", lambda x: tf.map_fn(lambda row: tf.map_fn(tf.square, row), x), floats(3, 2))
    yield imported(
        "compiled",
        tf.function(lambda x, c: tf.where(c, x, tf.nn.moments(x, [0])[1]), jit_compile=True),
        floats(3, 2),
        bools(3, 2),
    )
    yield gradient("gradient_of_scans", stacked, floats(4, 2))
    yield gradient(
        "gradient_of_branch", lambda x: tf.cond(x[0] > 0, lambda: tf.sin(x * x), lambda: x * tf.exp(x)), floats(3)
    )


if __name__ == "__main__":
    write(Path(sys.argv[1]), [math, reductions, layout, algebra, windows, images, random, own, corners, programs])
