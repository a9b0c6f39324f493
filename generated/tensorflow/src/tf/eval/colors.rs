//! The colors of images, whose last axis has the channels.

use opsmith::Tensor;

use super::reductions::Runs;
use super::{items_of, like};

type Pixel = [f64; 3];

fn each_pixel(images: &Tensor, f: &dyn Fn(Pixel) -> Pixel) -> Option<Tensor> {
    if images.dims().last() != Some(&3) {
        return None;
    }
    let items = items_of::<f64>(images)?;
    like(images, images.dims(), items.as_chunks().0.iter().flat_map(|&pixel| f(pixel)).collect())
}

/// The least and the greatest channel.
fn extremes([red, green, blue]: Pixel) -> (f64, f64) {
    (red.min(green).min(blue), red.max(green).max(blue))
}

/// The share of a turn from red over green and blue. Gray has 0.
fn hue(pixel @ [red, green, blue]: Pixel) -> f64 {
    let (least, greatest) = extremes(pixel);
    let sixths = match greatest - least {
        0.0 => 0.0,
        range if red == greatest => (green - blue) / range,
        range if green == greatest => 2.0 + (blue - red) / range,
        range => 4.0 + (red - green) / range,
    };
    if sixths < 0.0 { sixths / 6.0 + 1.0 } else { sixths / 6.0 }
}

fn to_hsv(pixel: Pixel) -> Pixel {
    let (least, greatest) = extremes(pixel);
    [hue(pixel), if greatest > 0.0 { (greatest - least) / greatest } else { 0.0 }, greatest]
}

/// The pixel of this hue whose channels go from `least` to `greatest`.
fn of_hue(hue: f64, least: f64, greatest: f64) -> Pixel {
    let distance = |sixths: f64| (6.0 * hue - sixths).abs();
    let shares = [distance(3.0) - 1.0, 2.0 - distance(2.0), 2.0 - distance(4.0)];
    shares.map(|share| least + (greatest - least) * share.clamp(0.0, 1.0))
}

fn to_rgb([hue, saturation, value]: Pixel) -> Pixel {
    of_hue(hue, value * (1.0 - saturation), value)
}

/// The number by which images are adjusted, if it is a scalar and they have a height and a width.
fn amount(images: &Tensor, by: &Tensor) -> Option<f64> {
    if images.rank() < 3 || by.rank() != 0 {
        return None;
    }
    Some(by.elements::<f64>()?.at(0))
}

kernels! {
    RGBToHSV => |_, _, [images]| each_pixel(images, &to_hsv);
    HSVToRGB => |_, _, [images]| each_pixel(images, &to_rgb);
    AdjustHue => |_, _, [images, turn]| {
        let turn = amount(images, turn)?;
        each_pixel(images, &|pixel| {
            let (least, greatest) = extremes(pixel);
            of_hue((hue(pixel) + turn).rem_euclid(1.0), least, greatest)
        })
    };
    AdjustSaturation => |_, _, [images, factor]| {
        let factor = amount(images, factor)?;
        each_pixel(images, &|pixel| {
            let [hue, saturation, value] = to_hsv(pixel);
            to_rgb([hue, (saturation * factor).clamp(0.0, 1.0), value])
        })
    };
    AdjustContrastv2 => |_, _, [images, factor]| {
        let factor = amount(images, factor)?;
        let wide = super::cast(images, opsmith::Type::float(opsmith::FloatKind::F64), false)?;
        let means = Runs::new(&wide, &[-3, -2], true)?.mean()?;
        wide.zip(&means, images.element(), |pixel: f64, mean| Some(mean + (pixel - mean) * factor))
    };
}
