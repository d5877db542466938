//! Level-5 MAT files, made safe for the `matfile` crate.
//!
//! That crate inflates without a limit and to any depth, multiplies dimensions unchecked,
//! widens bytes to doubles, prints what it cannot read and drops a variable that is cut short.
//! So it is only given inflated, whole numeric arrays of a bounded size.

use flate2::read::ZlibDecoder;
use matfile::MatFile;

use crate::Result;
use crate::benchmarks::content::{Content, MAX_BYTES, read_at_most};

const HEADER: usize = 128;
/// The header's end: version 1, little-endian.
const SIGNATURE: &[u8] = b"\0\x01IM";
const MATRIX: u32 = 14;
const COMPRESSED: u32 = 15;
const FIRST_NUMERIC_CLASS: u8 = 6;
const BYTE_CLASS: u8 = 9;

pub(super) fn parse(file: &Content) -> Result<MatFile> {
    let plain = numeric_arrays(&file.bytes).map_err(|reason| file.malformed(reason))?;
    MatFile::parse(&plain[..]).map_err(|_| file.malformed("an array does not match its header"))
}

/// The same file, uncompressed and without variables of other kinds.
fn numeric_arrays(bytes: &[u8]) -> Result<Vec<u8>, String> {
    let (header, mut rest) = (bytes.split_at_checked(HEADER))
        .filter(|(header, _)| header.ends_with(SIGNATURE))
        .ok_or("it lacks the header of a little-endian level-5 MAT file")?;
    let mut plain = header.to_vec();
    let (mut left_to_inflate, mut left_to_hold) = (MAX_BYTES, MAX_BYTES);
    while !rest.is_empty() {
        let (mut kind, mut body) = take_element(&mut rest)?;
        let inflated;
        if kind == COMPRESSED {
            inflated = read_at_most(ZlibDecoder::new(body), left_to_inflate)
                .map_err(|cause| format!("a variable does not unpack: {cause}"))?;
            left_to_inflate -= inflated.len() as u64;
            (kind, body) = take_element(&mut &inflated[..])?;
        }
        if kind != MATRIX {
            return Err(format!("expected an array, got an element of type {kind}"));
        }
        if let Some(size) = numeric_size(body)? {
            left_to_hold = (left_to_hold.checked_sub(size))
                .ok_or_else(|| format!("its arrays claim more than {MAX_BYTES} bytes"))?;
            let padded = body.len().next_multiple_of(8);
            plain.extend([MATRIX, padded as u32].map(u32::to_le_bytes).as_flattened());
            plain.extend(body);
            plain.resize(plain.len().next_multiple_of(8), 0);
        }
    }
    Ok(plain)
}

/// Splits an element's type and body off the front.
fn take_element<'a>(bytes: &mut &'a [u8]) -> Result<(u32, &'a [u8]), &'static str> {
    const CUT: &str = "it ends in the middle of a variable";
    let (kind, rest) = bytes.split_first_chunk().ok_or(CUT)?;
    let (length, rest) = rest.split_first_chunk().ok_or(CUT)?;
    let (kind, length) = (u32::from_le_bytes(*kind), u32::from_le_bytes(*length));
    let (body, rest) = rest.split_at_checked(length as usize).ok_or(CUT)?;
    let padding = match kind {
        COMPRESSED => 0,
        _ => body.len().next_multiple_of(8) - body.len(),
    };
    *bytes = rest.get(padding..).unwrap_or_default();
    Ok((kind, body))
}

/// An upper bound on the bytes that an array takes in memory, if it is numeric.
fn numeric_size(mut array: &[u8]) -> Result<Option<u64>, &'static str> {
    let (_, flags) = take_element(&mut array)?;
    let Some(&class @ FIRST_NUMERIC_CLASS..) = flags.first() else {
        return Ok(None);
    };
    let (_, dimensions) = take_element(&mut array)?;
    let value_size = if class == BYTE_CLASS { 1 } else { 8 };
    // A zero must not hide a product that overflows before it is reached.
    let sizes = (dimensions.as_chunks().0.iter()).map(|&size| u32::from_le_bytes(size).max(1));
    Ok(Some(
        sizes.map(u64::from).fold(value_size, u64::saturating_mul),
    ))
}
