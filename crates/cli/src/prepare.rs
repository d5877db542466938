//! From the user's rows to encoded training and validation rows.

use genboost_data::ImageFiles;
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

use crate::encoding::{Encoding, ImageEncoding, Labelled, in_words};
use crate::error::{Error, Result};
use crate::table::{Encoder, Roles, Table};

pub(crate) struct Prepared {
    pub encoding: Encoding,
    pub train: Labelled,
    pub held_out: Option<Labelled>,
    /// What the model will read, in words.
    pub summary: String,
}

/// Holds out about `share` of the rows, and fits the encoder on the rest.
pub(crate) fn table(
    table: &Table,
    roles: &Roles,
    share: f64,
    seed: u64,
    clipped: bool,
) -> Result<Prepared> {
    let labelled = table.labels(roles)?;
    let mut is_held = vec![false; table.rows()];
    for index in hold_out(&labelled.labels, labelled.classes.len(), share, seed) {
        is_held[labelled.rows[index]] = true;
    }
    // Rows without a label stay among the training rows, where the encoder counts and drops them.
    let (held, kept): (Vec<_>, Vec<_>) = (0..table.rows()).partition(|&row| is_held[row]);
    let (encoder, warnings) = Encoder::fit_rows(table, roles, &kept)?;
    let encoder = if clipped {
        encoder
    } else {
        encoder.unclipped()
    };
    let encode = |rows: &[usize]| encoder.encode_rows(table, rows).map(Labelled::from);
    let mut train = encode(&kept)?;
    train.warnings.splice(..0, in_words(&warnings));
    let held_out = (!held.is_empty()).then(|| encode(&held)).transpose()?;
    Ok(Prepared {
        summary: format!(
            "Target {:?}, with {} classes. Features: {}",
            encoder.target(),
            encoder.classes().len(),
            encoder.summary()
        ),
        encoding: Encoding::Table(encoder),
        train,
        held_out,
    })
}

/// Indices into `labels`. Each class gives its share, and keeps at least one row.
fn hold_out(labels: &[usize], classes: usize, share: f64, seed: u64) -> Vec<usize> {
    let mut by_class = vec![Vec::new(); classes];
    for (row, &label) in labels.iter().enumerate() {
        by_class[label].push(row);
    }
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    let held = by_class.into_iter().flat_map(|mut rows| {
        rows.shuffle(&mut rng);
        let wanted = (share * rows.len() as f64).round() as usize;
        rows.truncate(wanted.min(rows.len().saturating_sub(1)));
        rows
    });
    held.collect()
}

/// Reads the images, at most `side` pixels each way, unless they would not fit in `memory`.
pub(crate) fn images(
    files: &ImageFiles,
    side: usize,
    convolutional: bool,
    memory: u64,
) -> Result<Prepared> {
    let classes = files.classes().to_vec();
    match classes.len() {
        0 => return Err(Error::NoClasses),
        1 => return Err(Error::OneClass(classes)),
        _ => {}
    }
    let shape = files.working_shape(side)?;
    let sizes = [files.len(), shape.height, shape.width, shape.channels];
    let needed = (sizes.into_iter()).fold(4, |bytes, size| u64::saturating_mul(bytes, size as u64));
    if needed > memory {
        let limit = memory;
        return Err(genboost_boost::Error::Memory { needed, limit }.into());
    }
    let colour = if shape.channels == 1 {
        "grey"
    } else {
        "colour"
    };
    let summary = format!(
        "{} classes. Images are brought to {} × {} pixels, in {colour}",
        classes.len(),
        shape.width,
        shape.height
    );
    let encoding = ImageEncoding {
        shape,
        classes,
        convolutional,
    };
    Ok(Prepared {
        train: encoding.labelled(files)?,
        held_out: None,
        encoding: Encoding::Images(encoding),
        summary,
    })
}
