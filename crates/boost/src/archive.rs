//! The container of model files: named arrays and JSON entries in one safetensors file.
//!
//! The header's one metadata key, `genboost`, holds `{"format": 2, "entries": {…}}`. The tensor
//! `checksum` is the SHA-256 of every other byte of the file. safetensors limits the header to
//! 100 MB, so a large entry is kept in a tensor of bytes instead, named `ENTRY.json`.

use std::collections::BTreeMap;
use std::fmt::{self, Display};
use std::fs::File;
use std::io::{self, Read, Write};
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use ndarray::{Array, ArrayD, ArrayView, Dimension};
use safetensors::tensor::{Metadata, TensorView};
use safetensors::{Dtype, SafeTensors};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use sha2::{Digest, Sha256};
use tempfile::NamedTempFile;

use crate::error::{Error, Result};

const METADATA_KEY: &str = "genboost";
const CHECKSUM: &str = "checksum";
const CHECKSUM_BYTES: usize = 32;
/// A safetensors file starts with the length of its header, as a little-endian u64.
const LENGTH_BYTES: usize = 8;
/// The most bytes of an entry that stands in the header.
const LARGEST_IN_HEADER: usize = 1 << 18;

/// The contents of a model file. The same contents always give the same bytes.
#[derive(Clone, Debug, PartialEq)]
pub struct Archive {
    format: u64,
    entries: BTreeMap<String, Value>,
    tensors: BTreeMap<String, Tensor>,
}

#[derive(Clone)]
struct Tensor {
    dtype: Dtype,
    shape: Vec<usize>,
    /// The tensors of a file share its bytes.
    store: Arc<Vec<u8>>,
    place: Range<usize>,
}

impl Tensor {
    fn bytes(&self) -> &[u8] {
        &self.store[self.place.clone()]
    }

    fn contents(&self) -> (Dtype, &[usize], &[u8]) {
        (self.dtype, &self.shape, self.bytes())
    }
}

impl PartialEq for Tensor {
    fn eq(&self, other: &Self) -> bool {
        self.contents() == other.contents()
    }
}

impl fmt::Debug for Tensor {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&self.contents(), formatter)
    }
}

#[derive(Serialize, Deserialize)]
struct Header<E> {
    format: u64,
    #[serde(default)]
    entries: E,
}

pub(crate) fn damaged(cause: impl Display) -> Error {
    Error::Damaged(cause.to_string())
}

fn tensor_of_entry(name: &str) -> String {
    format!("{name}.json")
}

fn unsavable(cause: impl Display) -> Error {
    Error::Unsavable(cause.to_string())
}

impl Default for Archive {
    fn default() -> Self {
        Self {
            format: Self::FORMAT,
            entries: BTreeMap::new(),
            tensors: BTreeMap::new(),
        }
    }
}

impl Archive {
    /// The format that this release writes. It refuses later ones.
    pub const FORMAT: u64 = 2;

    /// The format of the file that it was read from, or else [`Self::FORMAT`].
    pub fn format(&self) -> u64 {
        self.format
    }

    /// Stores a value of any size as JSON. Its floats must be finite.
    pub fn put(&mut self, name: &str, value: &impl Serialize) -> Result<()> {
        let mut value = serde_json::to_value(value).map_err(unsavable)?;
        value.sort_all_objects();
        let json = serde_json::to_vec(&value).map_err(unsavable)?;
        if json.len() > LARGEST_IN_HEADER {
            self.entries.remove(name);
            self.put_tensor(&tensor_of_entry(name), Dtype::U8, &[json.len()], json);
        } else {
            self.tensors.remove(&tensor_of_entry(name));
            self.entries.insert(name.to_owned(), value);
        }
        Ok(())
    }

    /// A value that was [`put`](Self::put).
    pub fn get<T: DeserializeOwned>(&self, name: &str) -> Result<T> {
        let value = match (
            self.entries.get(name),
            self.tensors.get(&tensor_of_entry(name)),
        ) {
            (Some(value), _) => T::deserialize(value),
            (None, Some(json)) => serde_json::from_slice(json.bytes()),
            (None, None) => return Err(damaged(format_args!("it has no entry `{name}`"))),
        };
        value.map_err(|error| damaged(format_args!("`{name}`: {error}")))
    }

    /// The same for a value that need not be there.
    pub fn get_optional<T: DeserializeOwned>(&self, name: &str) -> Result<Option<T>> {
        self.contains(name).then(|| self.get(name)).transpose()
    }

    /// Whether there is a value or an array of this name.
    pub fn contains(&self, name: &str) -> bool {
        self.entries.contains_key(name)
            || self.tensors.contains_key(name)
            || self.tensors.contains_key(&tensor_of_entry(name))
    }

    /// Stores an array of floats as a tensor.
    pub fn put_array<D: Dimension>(&mut self, name: &str, values: ArrayView<f32, D>) {
        let bytes = values.iter().flat_map(|value| value.to_le_bytes());
        self.put_tensor(name, Dtype::F32, values.shape(), bytes.collect());
    }

    /// An array of floats, in whatever shape of `D` dimensions it was stored.
    pub fn array<D: Dimension>(&self, name: &str) -> Result<Array<f32, D>> {
        let tensor = self.tensor(name, Dtype::F32)?;
        let values = tensor
            .bytes()
            .as_chunks()
            .0
            .iter()
            .copied()
            .map(f32::from_le_bytes);
        ArrayD::from_shape_vec(tensor.shape.clone(), values.collect())
            .and_then(ArrayD::into_dimensionality)
            .map_err(|_| damaged(format_args!("`{name}` has the wrong shape")))
    }

    /// Stores a list of integers as a tensor.
    pub fn put_integers(&mut self, name: &str, values: &[u64]) {
        let bytes = values.iter().flat_map(|value| value.to_le_bytes());
        self.put_tensor(name, Dtype::U64, &[values.len()], bytes.collect());
    }

    /// A list of integers.
    pub fn integers(&self, name: &str) -> Result<Vec<u64>> {
        let (values, _) = self.tensor(name, Dtype::U64)?.bytes().as_chunks();
        Ok(values.iter().copied().map(u64::from_le_bytes).collect())
    }

    fn put_tensor(&mut self, name: &str, dtype: Dtype, shape: &[usize], bytes: Vec<u8>) {
        let tensor = Tensor {
            dtype,
            shape: shape.to_vec(),
            place: 0..bytes.len(),
            store: bytes.into(),
        };
        self.tensors.insert(name.to_owned(), tensor);
    }

    fn tensor(&self, name: &str, dtype: Dtype) -> Result<&Tensor> {
        let tensor = self
            .tensors
            .get(name)
            .filter(|tensor| tensor.dtype == dtype);
        tensor.ok_or_else(|| damaged(format_args!("it has no {dtype} tensor `{name}`")))
    }

    /// The file's bytes.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        if self.tensors.contains_key(CHECKSUM) {
            return Err(unsavable("the name `checksum` is reserved"));
        }
        let header = Header {
            format: Self::FORMAT,
            entries: &self.entries,
        };
        let header = serde_json::to_string(&header).map_err(unsavable)?;
        let blank = TensorView::new(Dtype::U8, vec![CHECKSUM_BYTES], &[0; CHECKSUM_BYTES]);
        let mut views = vec![(CHECKSUM, blank.map_err(unsavable)?)];
        for (name, tensor) in &self.tensors {
            let view = TensorView::new(tensor.dtype, tensor.shape.clone(), tensor.bytes());
            views.push((name, view.map_err(unsavable)?));
        }
        let metadata = [(METADATA_KEY.to_owned(), header)].into();
        let mut bytes = safetensors::serialize(views, Some(metadata)).map_err(unsavable)?;
        let (header_length, metadata) = SafeTensors::read_metadata(&bytes).map_err(unsavable)?;
        let (place, checksum) = checksum(&bytes, header_length, &metadata)?;
        bytes[place].copy_from_slice(&checksum);
        Ok(bytes)
    }

    /// Reads a file's bytes, after checking their format and checksum.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        Self::from_file(bytes.to_vec().into())
    }

    fn from_file(file: Arc<Vec<u8>>) -> Result<Self> {
        let bytes = &file[..];
        // This also checks that the tensors fill the rest of the file.
        let (header_length, metadata) = SafeTensors::read_metadata(bytes).map_err(damaged)?;
        let header = metadata
            .metadata()
            .as_ref()
            .and_then(|all| all.get(METADATA_KEY));
        let header =
            header.ok_or_else(|| damaged("another program wrote this safetensors file"))?;
        let header: Header<Value> = serde_json::from_str(header).map_err(damaged)?;
        if header.format > Self::FORMAT {
            return Err(Error::NewerFormat {
                found: header.format,
                known: Self::FORMAT,
            });
        }
        let (place, checksum) = checksum(bytes, header_length, &metadata)?;
        if bytes[place] != checksum {
            return Err(damaged("its checksum does not match"));
        }
        let mut archive = Self {
            format: header.format,
            entries: serde_json::from_value(header.entries).map_err(damaged)?,
            tensors: BTreeMap::new(),
        };
        for (name, tensor) in metadata.tensors() {
            let ((start, end), data) = (tensor.data_offsets, LENGTH_BYTES + header_length);
            let tensor = Tensor {
                dtype: tensor.dtype,
                shape: tensor.shape.clone(),
                store: file.clone(),
                place: data + start..data + end,
            };
            archive.tensors.insert(name, tensor);
        }
        archive.tensors.remove(CHECKSUM);
        Ok(archive)
    }

    /// Writes the file. Whatever happens, `path` holds either its old contents or the new.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        // Opened as any new file is, so that it gets the usual permissions.
        self.write(path.as_ref(), |folder| {
            tempfile::Builder::new().make_in(folder, |path| File::create_new(path))
        })
    }

    /// As [`Self::save`], for a file that only its owner may read.
    pub fn save_private(&self, path: impl AsRef<Path>) -> Result<()> {
        self.write(path.as_ref(), |folder| NamedTempFile::new_in(folder))
    }

    fn write(&self, path: &Path, create: fn(&Path) -> io::Result<NamedTempFile>) -> Result<()> {
        let bytes = self.to_bytes()?;
        let write = || {
            let mut file = create(path.parent().unwrap_or(path))?;
            file.write_all(&bytes)?;
            file.as_file().sync_all()?;
            file.persist(path)?;
            Ok(())
        };
        write().map_err(|source| Error::File {
            path: path.to_owned(),
            source,
        })
    }

    /// Reads a file.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let read = || {
            let (mut file, mut bytes) = (File::open(path)?, Vec::new());
            // A large file of another kind is refused by its first bytes.
            (&mut file)
                .take(LENGTH_BYTES as u64 + 1)
                .read_to_end(&mut bytes)?;
            if bytes.ends_with(&[0, 0, 0, 0, b'{']) {
                file.read_to_end(&mut bytes)?;
            }
            Ok(bytes)
        };
        let bytes = read().map_err(|source| Error::File {
            path: path.to_owned(),
            source,
        })?;
        Self::from_file(bytes.into())
    }
}

/// Where the checksum lies in the file, and what it should be.
fn checksum(
    bytes: &[u8],
    header_length: usize,
    metadata: &Metadata,
) -> Result<(Range<usize>, [u8; CHECKSUM_BYTES])> {
    let tensor = metadata
        .info(CHECKSUM)
        .ok_or_else(|| damaged("it has no checksum"))?;
    let (start, end) = tensor.data_offsets;
    let data = LENGTH_BYTES + header_length;
    let digest = Sha256::new()
        .chain_update(&bytes[..data + start])
        .chain_update(&bytes[data + end..]);
    Ok((data + start..data + end, digest.finalize().into()))
}
