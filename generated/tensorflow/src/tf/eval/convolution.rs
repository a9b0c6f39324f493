//! Convolutions and their gradients. All three go through the same products, and differ in what they sum.

use opsmith::tensor::element_count;
use opsmith::{Body, Dims, FloatKind, Op, Tensor};

use super::layout::transpose;
use super::unary::zeros;
use super::window::{Motion, Window, has_channels_first};
use super::{Number, affords, items_of, like, room, spliced};
use crate::tf::{ChannelOrder, Conv};

/// A convolution of images whose channels come last. Each group of channels has its share of the outputs.
struct Convolution {
    window: Window,
    image_dims: Dims,
    output_dims: Dims,
    filter_dims: Dims,
}

/// The offsets of a pixel, of the weight that it meets and of the output that their product goes to.
struct Product {
    /// `None` in the padding.
    pixel: Option<usize>,
    weight: usize,
    output: usize,
}

/// An op's attributes.
struct Settings {
    motion: Motion,
    has_channels_first: bool,
    /// Whether each channel has filters of its own.
    is_depthwise: bool,
}

impl Settings {
    fn of(op: Op, ir: &Body, is_depthwise: bool) -> Option<Self> {
        Some(Self {
            motion: Motion::of(op, ir)?,
            has_channels_first: has_channels_first(op, ir),
            is_depthwise,
        })
    }

    fn channels_last(&self, x: &Tensor) -> Option<Tensor> {
        let order = [0].into_iter().chain(2..x.rank() as i64).chain([1]);
        if self.has_channels_first { transpose(x, &Vec::from_iter(order)) } else { Some(x.clone()) }
    }

    fn as_given(&self, x: Tensor) -> Option<Tensor> {
        let order = [0, -1].into_iter().chain(1..x.rank() as i64 - 1);
        if self.has_channels_first { transpose(&x, &Vec::from_iter(order)) } else { Some(x) }
    }

    /// `x` gives the limit on the work.
    fn convolution(&self, x: &Tensor, dims: &[i64], filter_dims: &[i64]) -> Option<Convolution> {
        let (taps, &[mut inputs, mut outputs]) = filter_dims.split_last_chunk()?;
        if dims.len() != filter_dims.len() || room(x, filter_dims)? == 0 {
            return None;
        }
        let (channels, spatial) = if self.has_channels_first {
            (dims[1], 2..dims.len())
        } else {
            (dims[dims.len() - 1], 1..dims.len() - 1)
        };
        if self.is_depthwise {
            if inputs != channels {
                return None;
            }
            outputs *= inputs;
            inputs = 1;
        }
        if channels <= 0 || channels % inputs != 0 || outputs % (channels / inputs) != 0 {
            return None;
        }
        let window = self.motion.window(dims, spatial.clone(), taps)?;
        let output_dims = spliced(&[dims[0], outputs], 1..1, &window.places);
        affords(x, &[&output_dims, taps, &[inputs]].concat())?;
        Some(Convolution {
            window,
            image_dims: spliced(&[dims[0], channels], 1..1, &dims[spatial]),
            output_dims,
            filter_dims: spliced(&[inputs, outputs], 0..0, taps),
        })
    }

    fn forward<N: Number>(&self, x: &Tensor, filter: &Tensor) -> Option<Tensor> {
        let weights = items_of::<N>(filter)?;
        let pixels = items_of::<N>(&self.channels_last(x)?)?;
        let convolution = self.convolution(x, x.dims(), filter.dims())?;
        let is_double = x.element().float_kind() == Some(FloatKind::F64);
        let mut sums = vec![N::ZERO; room(x, &convolution.output_dims)?];
        convolution.each_product(&mut |Product { pixel, weight, output }| {
            let sum = sums[output].plus(pixel.map_or(N::ZERO, |at| pixels[at]).times(weights[weight]));
            sums[output] = if is_double { sum } else { sum.narrowed() };
        })?;
        self.as_given(like(x, &convolution.output_dims, sums)?)
    }

    fn input_gradient<N: Number>(&self, dims: &[i64], filter: &Tensor, gradient: &Tensor) -> Option<Tensor> {
        let weights = items_of::<N>(filter)?;
        let convolution = self.convolution(gradient, dims, filter.dims())?;
        let slopes = convolution.slopes::<N>(&self.channels_last(gradient)?)?;
        let mut sums = vec![N::ZERO; room(gradient, dims)?];
        convolution.each_product(&mut |Product { pixel, weight, output }| {
            if let Some(pixel) = pixel {
                sums[pixel] = sums[pixel].plus(slopes[output].times(weights[weight]));
            }
        })?;
        self.as_given(like(gradient, &convolution.image_dims, sums)?)
    }

    fn filter_gradient(&self, x: &Tensor, dims: &[i64], gradient: &Tensor) -> Option<Tensor> {
        if x.is_empty() {
            return zeros(x.element(), dims);
        }
        let pixels = items_of::<f64>(&self.channels_last(x)?)?;
        let convolution = self.convolution(x, x.dims(), dims)?;
        let slopes = convolution.slopes::<f64>(&self.channels_last(gradient)?)?;
        let mut sums = vec![0.0; room(x, dims)?];
        convolution.each_product(&mut |Product { pixel, weight, output }| {
            sums[weight] += slopes[output] * pixel.map_or(0.0, |at| pixels[at]);
        })?;
        like(x, dims, sums)
    }

    /// The sizes may be only the height and the width.
    fn input_dims(&self, sizes: &Tensor, filter: &Tensor, gradient: &Tensor) -> Option<Dims> {
        let sizes = sizes.ints()?;
        if sizes.len() != 2 {
            return Some(sizes.into());
        }
        let at = if self.has_channels_first { 2 } else { 1 };
        Some(spliced(&[*gradient.dims().first()?, *filter.dims().get(2)?], at..at, &sizes))
    }
}

impl Convolution {
    /// The elements of the output's gradient, if it has the output's shape.
    fn slopes<N: Number>(&self, gradient: &Tensor) -> Option<Vec<N>> {
        (gradient.dims() == self.output_dims.as_slice()).then(|| items_of(gradient))?
    }

    fn each_product(&self, visit: &mut impl FnMut(Product)) -> Option<()> {
        let (&[batch], rest) = self.image_dims.split_first_chunk()?;
        let (&channels, area) = rest.split_last()?;
        let &[inputs, outputs] = self.filter_dims.last_chunk()?;
        let [batch, channels, inputs, outputs] = [batch, channels, inputs, outputs].map(|size| size as usize);
        let area = element_count(area)?;
        let places = element_count(&self.window.places)?;
        let outputs_per_group = outputs / (channels / inputs);
        for stop in 0..batch * places {
            let image = stop / places;
            for (tap, under) in self.window.covered(stop % places).into_iter().enumerate() {
                let first_channel = under.map(|under| (image * area + under) * channels);
                for input in 0..inputs {
                    for output in 0..outputs {
                        visit(Product {
                            pixel: first_channel
                                .map(|first| first + output / outputs_per_group * inputs + input),
                            weight: (tap * inputs + input) * outputs + output,
                            output: stop * outputs + output,
                        });
                    }
                }
            }
        }
        Some(())
    }
}

fn forward(settings: &Settings, x: &Tensor, filter: &Tensor) -> Option<Tensor> {
    settings.forward::<f64>(x, filter).or_else(|| settings.forward::<i128>(x, filter))
}

fn input_gradient(settings: &Settings, dims: &[i64], filter: &Tensor, gradient: &Tensor) -> Option<Tensor> {
    let of_ints = || settings.input_gradient::<i128>(dims, filter, gradient);
    settings.input_gradient::<f64>(dims, filter, gradient).or_else(of_ints)
}

/// A convolution of images or volumes, with any number of batch axes.
fn of_any_rank(op: Conv, ir: &Body, x: &Tensor, filter: &Tensor) -> Option<Tensor> {
    let rank = Some(filter.rank()).filter(|rank| matches!(rank, 4 | 5))?;
    let (batch, image) = x.dims().split_at_checked(usize::try_from(op.batch_dims(ir)).ok()?)?;
    let has_channels_first = op.data_format(ir) == ChannelOrder::ChannelsFirst;
    let (channels, spatial) =
        if has_channels_first { (image.first()?, 2..rank) } else { (image.last()?, 1..rank - 1) };
    let motion = Motion::of(*op, ir).filter(|motion| motion.keeps_to(spatial, rank))?;
    if op.groups(ir) != 1 && op.groups(ir).checked_mul(filter.dims()[rank - 2])? != *channels {
        return None;
    }
    let images = x.reshaped(&spliced(image, 0..0, &[element_count(batch)? as i64]))?;
    let result = forward(&Settings { motion, has_channels_first, is_depthwise: false }, &images, filter)?;
    result.reshaped(&spliced(result.dims(), 0..1, batch))
}

kernels! {
    Conv => |op, ir, [x, filter]| of_any_rank(op, ir, x, filter);
    Conv2D | Conv3D => |op, ir, [x, filter]| forward(&Settings::of(*op, ir, false)?, x, filter);
    Conv2DBackpropInput | Conv3DBackpropInputV2 => |op, ir, [sizes, filter, dy]| {
        let settings = Settings::of(*op, ir, false)?;
        input_gradient(&settings, &settings.input_dims(sizes, filter, dy)?, filter, dy)
    };
    Conv2DBackpropInputV2 | Conv3DBackpropInput => |op, ir, [x, filter, dy]| {
        input_gradient(&Settings::of(*op, ir, false)?, x.dims(), filter, dy)
    };
    Conv2DBackpropFilter | Conv3DBackpropFilterV2 => |op, ir, [x, sizes, dy]| {
        Settings::of(*op, ir, false)?.filter_gradient(x, &sizes.ints()?, dy)
    };
    Conv2DBackpropFilterV2 | Conv3DBackpropFilter => |op, ir, [x, filter, dy]| {
        Settings::of(*op, ir, false)?.filter_gradient(x, filter.dims(), dy)
    };

    DepthwiseConv2dNative => |op, ir, [x, filter]| forward(&Settings::of(*op, ir, true)?, x, filter);
    DepthwiseConv2dNativeBackpropInput => |op, ir, [sizes, filter, dy]| {
        input_gradient(&Settings::of(*op, ir, true)?, &sizes.ints()?, filter, dy)
    };
    DepthwiseConv2dNativeBackpropFilter => |op, ir, [x, sizes, dy]| {
        Settings::of(*op, ir, true)?.filter_gradient(x, &sizes.ints()?, dy)
    };
}
