//! Moving values between ndarray and a device.

use genboost_boost::engine::Features;
use ndarray::{Array, Array2, ArrayView, Dimension};
use tch::{Device, Kind, TchError, Tensor};

/// A failure on either side of the border, so that `?` works on both.
pub(crate) struct Failure(genboost_boost::Error);

pub(crate) type Result<T> = std::result::Result<T, Failure>;

impl From<TchError> for Failure {
    fn from(error: TchError) -> Self {
        Self(genboost_boost::Error::Engine(Box::new(error)))
    }
}

impl From<genboost_boost::Error> for Failure {
    fn from(error: genboost_boost::Error) -> Self {
        Self(error)
    }
}

impl From<Failure> for genboost_boost::Error {
    fn from(failure: Failure) -> Self {
        failure.0
    }
}

pub(crate) fn unsupported(what: &'static str) -> Failure {
    genboost_boost::Error::Unsupported(what).into()
}

/// A layer's values on the device, one row per example.
pub(crate) struct Layer(pub(crate) Tensor);

impl Features for Layer {
    fn select(&self, rows: &[usize]) -> genboost_boost::Result<Box<dyn Features>> {
        let rows = indices(rows, self.0.device())?;
        let selected = self.0.f_index_select(0, &rows).map_err(Failure::from)?;
        Ok(Box::new(Self(selected)))
    }

    fn to_array(&self) -> genboost_boost::Result<Array2<f32>> {
        Ok(download_matrix(&self.0)?)
    }
}

pub(crate) fn upload<D: Dimension>(values: ArrayView<f32, D>, device: Device) -> Result<Tensor> {
    let shape = Vec::from_iter(values.shape().iter().map(|&length| length as i64));
    let values = values.as_standard_layout();
    let flat = values.as_slice().unwrap_or_default();
    Ok(Tensor::f_from_slice(flat)?
        .f_view(&shape[..])?
        .f_to_device(device)?)
}

pub(crate) fn indices(values: &[usize], device: Device) -> Result<Tensor> {
    let values = Vec::from_iter(values.iter().map(|&value| value as i64));
    Ok(Tensor::f_from_slice(&values)?.f_to_device(device)?)
}

/// Overwrites `values` with as many from `tensor`.
pub(crate) fn download_into<D: Dimension>(
    tensor: &Tensor,
    values: &mut Array<f32, D>,
) -> Result<()> {
    if !values.is_standard_layout() {
        *values = Array::zeros(values.raw_dim());
    }
    let flat = values.as_slice_mut().unwrap_or_default();
    Ok(tensor
        .f_to_kind(Kind::Float)?
        .f_copy_data(flat, flat.len())?)
}

pub(crate) fn download_matrix(tensor: &Tensor) -> Result<Array2<f32>> {
    let (rows, columns) = tensor.size2()?;
    let mut values = Array2::zeros((rows as usize, columns as usize));
    download_into(tensor, &mut values)?;
    Ok(values)
}
