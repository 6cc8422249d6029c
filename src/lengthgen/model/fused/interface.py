"""The structures of `native/interface.h`, field for field. That file explains them."""

from ctypes import POINTER, Structure, c_double, c_float, c_int64, c_void_p


def _each(kind: type, names: str) -> list[tuple[str, type]]:
    return [(name, kind) for name in names.split()]


class Parameter(Structure):
    _fields_ = _each(c_void_p, "values gradient")


class Affine(Structure):
    _fields_ = _each(Parameter, "weight bias")


class Block(Structure):
    _fields_ = _each(Affine, "attention_norm query key value output mlp_norm mlp_in mlp_out")


class Positions(Structure):
    _fields_ = (
        ("table", Parameter),
        *_each(c_void_p, "query_scales cosines sines slopes windows"),
        ("bucket_biases", Parameter),
        ("buckets", c_void_p),
        ("rotated_pairs", c_int64),
        ("token_scale", c_float),
    )


class Model(Structure):
    _fields_ = (
        *_each(c_int64, "layers heads width hidden vocabulary"),
        ("embedding", Parameter),
        ("blocks", POINTER(Block)),
        ("jitters", c_void_p),
        ("final_norm", Affine),
        ("positions", Positions),
    )


class Batch(Structure):
    _fields_ = (("numbers", c_void_p), *_each(c_int64, "size has_places"))


class Extent(Structure):
    _fields_ = _each(c_int64, "lowest_id highest_id lowest_offset positions longest tokens reads")


class Trained(Structure):
    _fields_ = (
        ("parameter", Parameter),
        *_each(c_int64, "rows columns"),
        *_each(c_void_p, "mean square steps"),
        ("weight_decay", c_double),
    )


class Optimizer(Structure):
    _fields_ = (
        ("parameters", POINTER(Trained)),
        ("count", c_int64),
        ("gradients", c_void_p),
        ("gradient_count", c_int64),
        *_each(c_double, "max_gradient_norm beta1 beta2 epsilon momentum"),
        ("newton_schulz", c_double * 3),
        ("newton_schulz_steps", c_int64),
    )
