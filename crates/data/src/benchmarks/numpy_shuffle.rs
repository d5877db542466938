//! The order of rows from which the paper's authors took their random splits.

use rand_mt::Mt;

/// `numpy.random.seed(seed)` and then `numpy.random.shuffle` of the numbers below `count`.
pub(super) fn shuffled(count: usize, seed: u32) -> Vec<usize> {
    let mut twister = Mt::new(seed);
    let mut order = Vec::from_iter(0..count);
    for last in (1..count).rev() {
        // numpy keeps as many low bits as `last` has, and draws again if they exceed it.
        let mask = usize::MAX >> last.leading_zeros();
        let mut draws = std::iter::repeat_with(|| twister.next_u32() as usize & mask);
        let other = draws.find(|&drawn| drawn <= last);
        order.swap(last, other.unwrap_or(last));
    }
    order
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The values are numpy's, at the sizes of Connect4 and CovType. The sum is of each row's
    /// number times its place.
    #[test]
    fn the_order_is_numpys() {
        for (count, first, sum) in [
            (67_557, [57_163, 30_403, 66_728], 77_264_161_737_361),
            (581_012, [376_969, 59_897, 247_100], 49_047_817_218_871_476),
        ] {
            let order = shuffled(count, 1);
            assert_eq!(order[..3], first);
            let products = (0..).zip(order).map(|(place, row)| place * row as u64);
            assert_eq!(products.sum::<u64>(), sum);
        }
    }
}
