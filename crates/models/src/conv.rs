//! Convolution, batch normalisation and pooling.
//!
//! Feature maps are indexed (row, height, width, channel) and laid out in that order. libtorch
//! wants the channel second, which is only a change of strides: it sees channels-last tensors.

use genboost_boost::network::Conv;
use tch::{Device, Tensor};

use crate::tensors::{Result, download_into, upload};

/// PyTorch's default weight of a new batch in the running statistics.
const STATISTICS_MOMENTUM: f64 = 0.1;

pub(crate) struct TorchConv {
    weight: Tensor,
    scale: Tensor,
    shift: Tensor,
    mean: Tensor,
    variance: Tensor,
}

impl TorchConv {
    pub(crate) fn new(conv: &Conv, device: Device) -> Result<Self> {
        let kernels = [conv.weight.nrows() as i64, 3, 3, -1];
        Ok(Self {
            weight: upload(conv.weight.view(), device)?.f_view(kernels)?,
            scale: upload(conv.scale.view(), device)?,
            shift: upload(conv.shift.view(), device)?,
            mean: upload(conv.mean.view(), device)?,
            variance: upload(conv.variance.view(), device)?,
        })
    }

    /// Computes in the precision of `maps`, whose channels come second. The weights stay f32.
    pub(crate) fn forward(&self, maps: &Tensor, training_step: Option<u64>) -> Result<Tensor> {
        let weight = channels_first(&self.weight.f_to_kind(maps.f_kind()?)?)?;
        let convolved = maps.f_conv2d(&weight, None::<Tensor>, [1, 1], [1, 1], [1, 1], 1)?;
        // One value has no variance, so a lone row of one pixel uses the running statistics.
        let step = training_step.filter(|_| convolved.numel() > self.mean.numel());
        // The first steps are averaged evenly, so that the starting values leave no trace.
        let momentum = step.map_or(0.0, |step| STATISTICS_MOMENTUM.max(1.0 / step as f64));
        Ok(convolved.f_batch_norm(
            Some(&self.scale),
            Some(&self.shift),
            Some(&self.mean),
            Some(&self.variance),
            step.is_some(),
            momentum,
            Conv::EPSILON.into(),
            true,
        )?)
    }

    pub(crate) fn parameters(&self) -> [&Tensor; 3] {
        [&self.weight, &self.scale, &self.shift]
    }

    pub(crate) fn statistics(&self) -> [&Tensor; 2] {
        [&self.mean, &self.variance]
    }

    pub(crate) fn store(&self, conv: &mut Conv) -> Result<()> {
        download_into(&self.weight, &mut conv.weight)?;
        download_into(&self.scale, &mut conv.scale)?;
        download_into(&self.shift, &mut conv.shift)?;
        download_into(&self.mean, &mut conv.mean)?;
        download_into(&self.variance, &mut conv.variance)
    }
}

pub(crate) fn channels_first(maps: &Tensor) -> Result<Tensor> {
    Ok(maps.f_permute([0, 3, 1, 2])?)
}

pub(crate) fn channels_last(maps: &Tensor) -> Result<Tensor> {
    Ok(maps.f_permute([0, 2, 3, 1])?)
}

/// `maps`, max-pooled until they are no larger than `size`.
pub(crate) fn pooled(mut maps: Tensor, size: [i64; 2]) -> Result<Tensor> {
    while maps.size()[1..3] > size[..] {
        let halved = channels_first(&maps)?.f_max_pool2d([2, 2], [2, 2], [0, 0], [1, 1], true)?;
        maps = channels_last(&halved)?;
    }
    Ok(maps)
}

/// Whether this processor convolves in bf16 in hardware.
pub(crate) fn cpu_has_bf16() -> bool {
    #[cfg(target_arch = "x86_64")]
    return std::arch::is_x86_feature_detected!("avx512bf16");
    #[cfg(not(target_arch = "x86_64"))]
    false
}
