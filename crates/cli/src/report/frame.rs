//! An axis for numbers in the user's own units.

use crate::chart::Axis;

/// An axis whose labels stay short for values of any size, as its title names an origin and a unit.
pub(super) struct Frame {
    pub(super) axis: Axis,
    origin: f64,
    unit: f64,
}

impl Frame {
    pub(super) fn of(title: &str, values: impl Iterator<Item = f64> + Clone) -> Self {
        let low = values.clone().fold(f64::MAX, f64::min);
        let high = values.fold(f64::MIN, f64::max);
        let (mut title, mut origin, mut unit) = (title.to_owned(), 0.0, 1.0);
        if low.abs() > 100.0 * (high - low) && high > low {
            let step = 10_f64.powf((high - low).log10().ceil());
            origin = (low / step).floor() * step;
            title += &format!(" less {origin:e}");
        }
        let size = (high - origin).abs().max((low - origin).abs());
        if size > 0.0 && !(0.01..10_000.0).contains(&size) {
            let power = 3 * (size.log10() / 3.0).floor() as i32;
            unit = 10_f64.powi(power);
            title += &format!(", in units of 1e{power}");
        }
        let axis = Axis::linear(&title, [low, high].map(|end| (end - origin) / unit));
        Self { axis, origin, unit }
    }

    pub(super) fn at(&self, value: f64) -> f64 {
        (value - self.origin) / self.unit
    }
}
