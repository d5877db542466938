//! The `.amat` text of Larochelle et al. (2007): on each line, 784 pixels in 0..=1 and a label.
//!
//! Pixels are listed column by column. Read line by line, the digits would be mirror images.

use super::pictures::{GREY_28, Pictures};
use crate::Result;
use crate::benchmarks::content::Content;

const SIDE: usize = GREY_28.height;
const PIXELS: usize = GREY_28.features();
/// Interpolation may leave a pixel a little outside 0..=1.
const OVERSHOOT: f32 = 0.5;

pub(super) fn read(file: &Content, classes: usize, pictures: &mut Pictures) -> Result<()> {
    let text = file.text()?.trim_end();
    if text.is_empty() {
        return Err(file.malformed("it is empty"));
    }
    let mut fields = Vec::new();
    for (line, number) in text.lines().zip(1..) {
        fields.clear();
        fields.extend(line.split_ascii_whitespace().take(PIXELS + 2));
        if fields.len() != PIXELS + 1 {
            return Err(file.malformed(format!(
                "expected {} fields on line {number}, got {}",
                PIXELS + 1,
                line.split_ascii_whitespace().count()
            )));
        }
        let field = |at: usize| fields[at].parse::<f32>().ok();
        let fault = |at: usize, expected: &str| {
            file.malformed(format!("line {number}, field {} is not {expected}", at + 1))
        };
        for at in (0..PIXELS).map(|pixel| pixel % SIDE * SIDE + pixel / SIDE) {
            let value = field(at)
                .filter(|value| (-OVERSHOOT..=1.0 + OVERSHOOT).contains(value))
                .ok_or_else(|| fault(at, "a pixel from 0 to 1"))?;
            pictures.pixels.extend((255.0 * value).to_le_bytes());
        }
        let label = field(PIXELS)
            .filter(|label| label.fract() == 0.0 && (0.0..classes as f32).contains(label))
            .ok_or_else(|| fault(PIXELS, &format!("a class from 0 to {}", classes - 1)))?;
        pictures.labels.push(label as u8);
    }
    Ok(())
}
