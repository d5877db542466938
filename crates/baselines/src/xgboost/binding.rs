//! The few functions of XGBoost's C interface (`xgboost/c_api.h`) that we call, made safe.

#![allow(unsafe_code)]

use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::fmt::Display;
use std::path::Path;
use std::sync::OnceLock;
use std::{ptr, slice};

use libloading::Library;
use ndarray::{ArrayView1, ArrayView2};

use super::locate;
use crate::{Error, Result};

type Handle = *mut c_void;
type Text = *const c_char;

/// The loaded library. Its functions return 0 on success.
#[derive(Debug)]
pub(super) struct Api {
    version: unsafe extern "C" fn(*mut c_int, *mut c_int, *mut c_int),
    last_error: unsafe extern "C" fn() -> Text,
    matrix_from_dense: unsafe extern "C" fn(Text, Text, *mut Handle) -> c_int,
    matrix_set_info: unsafe extern "C" fn(Handle, Text, Text) -> c_int,
    matrix_free: unsafe extern "C" fn(Handle) -> c_int,
    booster_create: unsafe extern "C" fn(*const Handle, u64, *mut Handle) -> c_int,
    booster_set: unsafe extern "C" fn(Handle, Text, Text) -> c_int,
    booster_update: unsafe extern "C" fn(Handle, c_int, Handle) -> c_int,
    booster_predict: unsafe extern "C" fn(
        Handle,
        Handle,
        Text,
        *mut *const u64,
        *mut u64,
        *mut *const f32,
    ) -> c_int,
    booster_free: unsafe extern "C" fn(Handle) -> c_int,
    _library: Library,
}

impl Api {
    /// Loads the library on first use. It stays loaded, as its OpenMP threads outlive every call.
    pub(super) fn get() -> Result<&'static Self> {
        static API: OnceLock<Api> = OnceLock::new();
        if let Some(api) = API.get() {
            return Ok(api);
        }
        let api = Self::open(&locate::library()?)?;
        Ok(API.get_or_init(|| api))
    }

    fn open(path: &Path) -> Result<Self> {
        let unusable = |reason| Error::XgBoostUnusable {
            path: path.to_owned(),
            reason,
        };
        let api = Self::load(path).map_err(|error| {
            // The loader's own words are in the source.
            let cause = std::error::Error::source(&error);
            unusable(cause.map_or_else(|| error.to_string(), ToString::to_string))
        })?;
        match api.version() {
            [major @ ..2, minor, _] => Err(unusable(format!("its version is {major}.{minor}"))),
            _ => Ok(api),
        }
    }

    fn load(path: &Path) -> std::result::Result<Self, libloading::Error> {
        // SAFETY: the user or the set-up named this file as XGBoost, whose initialisers ask nothing
        // of us. Each field has its function's C signature, and `_library` keeps the code mapped.
        unsafe {
            let library = Library::new(path)?;
            Ok(Self {
                version: *library.get(c"XGBoostVersion")?,
                last_error: *library.get(c"XGBGetLastError")?,
                matrix_from_dense: *library.get(c"XGDMatrixCreateFromDense")?,
                matrix_set_info: *library.get(c"XGDMatrixSetInfoFromInterface")?,
                matrix_free: *library.get(c"XGDMatrixFree")?,
                booster_create: *library.get(c"XGBoosterCreate")?,
                booster_set: *library.get(c"XGBoosterSetParam")?,
                booster_update: *library.get(c"XGBoosterUpdateOneIter")?,
                booster_predict: *library.get(c"XGBoosterPredictFromDMatrix")?,
                booster_free: *library.get(c"XGBoosterFree")?,
                _library: library,
            })
        }
    }

    pub(super) fn version(&self) -> [c_int; 3] {
        let (mut major, mut minor, mut patch) = (0, 0, 0);
        // SAFETY: the call writes one integer through each pointer.
        unsafe { (self.version)(&mut major, &mut minor, &mut patch) };
        [major, minor, patch]
    }

    fn check(&self, status: c_int) -> Result<()> {
        if status == 0 {
            return Ok(());
        }
        // SAFETY: the message is a C string of this thread's, valid until its next failing call.
        let message = unsafe { CStr::from_ptr((self.last_error)()) }.to_string_lossy();
        let cause = message.split("Stack trace:").next().unwrap_or_default();
        Err(Error::XgBoost(cause.trim().to_owned()))
    }
}

/// Rows that XGBoost has copied: a `DMatrix`.
pub(super) struct Matrix {
    api: &'static Api,
    handle: Handle,
    rows: usize,
}

impl Matrix {
    pub(super) fn new(api: &'static Api, x: ArrayView2<f32>, threads: usize) -> Result<Self> {
        let x = x.as_standard_layout();
        let array = array_interface(x.as_ptr(), x.shape())?;
        let config = c_string(format_args!(r#"{{"missing": NaN, "nthread": {threads}}}"#))?;
        let mut handle = ptr::null_mut();
        // SAFETY: `array` describes `x`, which is contiguous and outlives the call that copies it.
        api.check(unsafe {
            (api.matrix_from_dense)(array.as_ptr(), config.as_ptr(), &mut handle)
        })?;
        Ok(Self {
            api,
            handle,
            rows: x.nrows(),
        })
    }

    pub(super) fn rows(&self) -> usize {
        self.rows
    }

    pub(super) fn set_classes(&mut self, classes: ArrayView1<usize>) -> Result<()> {
        let labels: Vec<f32> = classes.iter().map(|&class| class as f32).collect();
        let array = array_interface(labels.as_ptr(), &[labels.len()])?;
        // SAFETY: the handle is live, and `array` describes `labels`, which the call copies.
        self.api.check(unsafe {
            (self.api.matrix_set_info)(self.handle, c"label".as_ptr(), array.as_ptr())
        })
    }
}

impl Drop for Matrix {
    fn drop(&mut self) {
        // SAFETY: the handle is live and ours. Boosters hold only weak references to a matrix.
        unsafe { (self.api.matrix_free)(self.handle) };
    }
}

#[derive(Debug)]
pub(super) struct Booster {
    api: &'static Api,
    handle: Handle,
}

// SAFETY: a booster is tied to no thread.
unsafe impl Send for Booster {}
// SAFETY: only `margins` takes `&self`, and XGBoost's prediction with trees is thread-safe.
unsafe impl Sync for Booster {}

impl Booster {
    pub(super) fn new(training: &Matrix) -> Result<Self> {
        let api = training.api;
        let mut handle = ptr::null_mut();
        // SAFETY: the first two arguments are an array of one live matrix.
        api.check(unsafe { (api.booster_create)(&training.handle, 1, &mut handle) })?;
        Ok(Self { api, handle })
    }

    pub(super) fn set(&mut self, name: &CStr, value: impl Display) -> Result<()> {
        let value = c_string(value)?;
        // SAFETY: the handle is live, and both C strings outlive the call.
        self.api
            .check(unsafe { (self.api.booster_set)(self.handle, name.as_ptr(), value.as_ptr()) })
    }

    /// Trains the round numbered `round`, from 0.
    pub(super) fn update(&mut self, round: c_int, training: &Matrix) -> Result<()> {
        // SAFETY: both handles are live.
        self.api
            .check(unsafe { (self.api.booster_update)(self.handle, round, training.handle) })
    }

    /// The raw scores of the first `rounds` rounds, row after row.
    pub(super) fn margins(&self, matrix: &Matrix, rounds: usize) -> Result<Vec<f32>> {
        let config = c_string(format_args!(
            r#"{{"type": 1, "training": false, "strict_shape": true,
                "iteration_begin": 0, "iteration_end": {rounds}}}"#
        ))?;
        let (mut shape, mut axes, mut values) = (ptr::null(), 0, ptr::null());
        // SAFETY: both handles are live, and the call writes one value through each out-pointer.
        self.api.check(unsafe {
            (self.api.booster_predict)(
                self.handle,
                matrix.handle,
                config.as_ptr(),
                &mut shape,
                &mut axes,
                &mut values,
            )
        })?;
        if shape.is_null() || values.is_null() {
            return Ok(Vec::new());
        }
        // SAFETY: `shape` holds `axes` sizes and `values` their product. Both buffers belong to
        // this thread and last until its next call on the booster.
        Ok(unsafe {
            let count: u64 = slice::from_raw_parts(shape, axes as usize).iter().product();
            slice::from_raw_parts(values, count as usize).to_vec()
        })
    }
}

impl Drop for Booster {
    fn drop(&mut self) {
        // SAFETY: the handle is live and ours.
        unsafe { (self.api.booster_free)(self.handle) };
    }
}

/// Describes contiguous, row-major floats in NumPy's array interface, as JSON.
fn array_interface(data: *const f32, shape: &[usize]) -> Result<CString> {
    let address = data.expose_provenance();
    let order = if cfg!(target_endian = "little") {
        '<'
    } else {
        '>'
    };
    c_string(format_args!(
        r#"{{"data": [{address}, true], "shape": {shape:?}, "typestr": "{order}f4", "version": 3}}"#
    ))
}

fn c_string(text: impl Display) -> Result<CString> {
    CString::new(text.to_string()).map_err(|error| Error::XgBoost(error.to_string()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_that_is_no_library_is_named() {
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("Cargo.toml");
        let error = Api::open(&path).unwrap_err();
        assert!(matches!(&error, Error::XgBoostUnusable { path: named, .. } if *named == path));
    }
}
