//! Where to cut a column so that its bins are about equally full.

/// Enough to place 255 quantiles, and few enough that sorting takes no time to speak of.
const SAMPLE_ROWS: usize = 8192;

/// Evenly spaced ones of `rows`: all of them, up to 8,192.
pub fn spaced_sample(rows: &[usize]) -> Vec<usize> {
    let taken = rows.len().min(SAMPLE_ROWS);
    (0..taken)
        .map(|index| rows[index * rows.len() / taken])
        .collect()
}

/// Fewer than `bins` ascending cuts between the distinct values, with about as many values
/// between any two. A value that fills several bins takes one, and leaves the rest to others.
pub fn cuts(sorted: &[f32], bins: usize) -> Vec<f32> {
    let runs = Vec::from_iter(sorted.chunk_by(|a, b| a == b));
    let bins = bins.max(1);
    let cap = sorted.len().div_ceil(bins);
    let mut left: usize = runs.iter().map(|run| run.len().min(cap)).sum();
    let (mut cuts, mut filled) = (Vec::new(), 0);
    for (index, pair) in runs.windows(2).enumerate() {
        filled += pair[0].len().min(cap);
        let bins_left = bins - cuts.len();
        if bins_left > 1 && (filled * bins_left >= left || runs.len() - index <= bins_left) {
            let (low, high) = (pair[0][0], pair[1][0]);
            let middle = low / 2.0 + high / 2.0;
            // Neighbouring numbers have nothing between them.
            cuts.push(if middle < high { middle } else { low });
            left -= std::mem::take(&mut filled);
        }
    }
    cuts
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn few_values_are_all_kept_apart() {
        assert_eq!(cuts(&[1.0, 1.0, 1.0, 2.0, 4.0], 8), [1.5, 3.0]);
        assert!(cuts(&[7.0; 5], 8).is_empty());
    }

    #[test]
    fn a_common_value_does_not_use_up_the_bins() {
        let values = Vec::from_iter((-900..=100).map(|value: i32| value.max(0) as f32));
        let cuts = cuts(&values, 10);
        assert_eq!((cuts.len(), cuts[0]), (9, 0.5));
    }
}
