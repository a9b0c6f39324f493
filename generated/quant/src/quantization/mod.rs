//! Casts to and from quantized types, and the ranges that calibration has seen.

mod run;

opsmith::include_ops!("quantization.ops");
