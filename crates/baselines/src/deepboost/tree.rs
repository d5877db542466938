//! Trees grown on histograms, level by level, so that one growth yields a tree of every depth.

use ndarray::{ArrayView1, ArrayView2};

use super::bins::Bins;

/// Nodes in order of depth, the root first. Each has a class, so any level can be the last.
#[derive(Clone, Debug)]
pub(super) struct Tree {
    nodes: Vec<Node>,
}

#[derive(Clone, Debug)]
struct Node {
    class: usize,
    depth: usize,
    cut: Option<Cut>,
}

#[derive(Clone, Copy, Debug)]
struct Cut {
    feature: usize,
    threshold: f32,
    /// The node for values up to the threshold. The next one takes the rest.
    low: usize,
}

impl Tree {
    pub(super) fn classify(&self, row: ArrayView1<f32>) -> usize {
        let mut node = &self.nodes[0];
        while let Some(cut) = node.cut {
            node = &self.nodes[cut.low + usize::from(row[cut.feature] > cut.threshold)];
        }
        node.class
    }

    pub(super) fn depth(&self) -> usize {
        self.nodes[self.nodes.len() - 1].depth
    }

    /// The number of nodes, leaves included.
    pub(super) fn size(&self) -> usize {
        self.nodes.len()
    }

    /// The first `depth` levels of cuts.
    pub(super) fn truncated(&self, depth: usize) -> Self {
        let kept = self.nodes.iter().take_while(|node| node.depth <= depth);
        let close = |node: &Node| Node {
            cut: node.cut.filter(|_| node.depth < depth),
            ..*node
        };
        Self {
            nodes: kept.map(close).collect(),
        }
    }
}

/// Grows trees on one set of rows.
///
/// It is given what each row gains from each class. A leaf takes the class that gains most, and
/// a cut is chosen to fit the gains in least squares, which for equal weights is Gini's rule.
pub(super) struct Grower<'a> {
    x: ArrayView2<'a, f32>,
    labels: &'a [usize],
    bins: Bins,
    /// A sum of rows has the gain of each class, then the weight.
    width: usize,
    /// By cut, the sum of the node's rows that are listed under it. All zero between nodes.
    histogram: Vec<f32>,
    counts: Vec<usize>,
}

impl<'a> Grower<'a> {
    pub(super) fn new(x: ArrayView2<'a, f32>, labels: &'a [usize], classes: usize) -> Self {
        let bins = Bins::new(x);
        let (cuts, width) = (bins.thresholds.len(), classes + 1);
        Self {
            x,
            labels,
            bins,
            width,
            histogram: vec![0.0; cuts * width],
            counts: vec![0; cuts],
        }
    }

    /// Returns the tree, and for each depth from 1 the class that it gives each row.
    pub(super) fn grow(&mut self, gains: &[f64], max_depth: usize) -> (Tree, Vec<Vec<u16>>) {
        let mut terms = Vec::with_capacity(self.labels.len() * self.width);
        for (row, &label) in gains.chunks(self.width - 1).zip(self.labels) {
            // Subnormal numbers would slow the sums down a hundredfold.
            let narrow = |gain: f64| if gain.abs() < 1e-30 { 0.0 } else { gain as f32 };
            terms.extend(row.iter().chain([&row[label]]).map(|&gain| narrow(gain)));
        }
        let mut nodes = Vec::new();
        let mut classes_by_depth = Vec::new();
        let mut classes = vec![0; self.labels.len()];
        let mut level = vec![Vec::from_iter(0..self.labels.len())];
        for depth in 0..=max_depth {
            let first_child = nodes.len() + level.len();
            let mut children = Vec::new();
            for rows in &level {
                let mut total = vec![0.0; self.width];
                for &row in rows {
                    add(&mut total, &terms[row * self.width..][..self.width]);
                }
                let better = |best: usize, k: usize| if total[k] > total[best] { k } else { best };
                let class = (1..self.width - 1).fold(0, better);
                rows.iter().for_each(|&row| classes[row] = class as u16);

                let open = depth < max_depth && rows.iter().any(|&row| self.labels[row] != class);
                let found = open.then(|| self.best_cut(rows, &terms, &total)).flatten();
                let cut = found.map(|(feature, threshold)| {
                    let low = first_child + children.len();
                    let is_low = |&&row: &&usize| self.x[[row, feature]] <= threshold;
                    let (below, above): (Vec<_>, Vec<_>) = rows.iter().partition(is_low);
                    children.extend([below, above]);
                    Cut {
                        feature,
                        threshold,
                        low,
                    }
                });
                nodes.push(Node { class, depth, cut });
            }
            if depth > 0 || children.is_empty() {
                classes_by_depth.push(classes.clone());
            }
            if children.is_empty() {
                break;
            }
            level = children;
        }
        (Tree { nodes }, classes_by_depth)
    }

    /// The first of the best cuts that leave weight on both sides.
    fn best_cut(&mut self, rows: &[usize], terms: &[f32], total: &[f32]) -> Option<(usize, f32)> {
        let width = self.width;
        for &row in rows {
            let term = &terms[row * width..][..width];
            for &cut in self.bins.of_row(row) {
                add(&mut self.histogram[cut as usize * width..][..width], term);
                self.counts[cut as usize] += 1;
            }
        }
        let (mut best, mut best_fit) = (None, f32::NEG_INFINITY);
        let mut above = vec![0.0; width];
        for (feature, cuts) in self.bins.starts.windows(2).enumerate() {
            above.fill(0.0);
            let mut rows_above = 0;
            for cut in (cuts[0]..cuts[1]).rev() {
                if self.counts[cut] == 0 {
                    continue;
                }
                let bin = &mut self.histogram[cut * width..][..width];
                add(&mut above, bin);
                bin.fill(0.0);
                rows_above += std::mem::take(&mut self.counts[cut]);
                if rows_above < rows.len()
                    && let Some(fit) = fit(&above, total).filter(|&fit| fit > best_fit)
                {
                    (best, best_fit) = (Some((feature, self.bins.thresholds[cut])), fit);
                }
            }
        }
        best
    }
}

fn add(sum: &mut [f32], term: &[f32]) {
    sum.iter_mut().zip(term).for_each(|(a, b)| *a += b);
}

/// `Σ ‖gains‖² / weight` over the two sides, as a share of the node's weight.
fn fit(above: &[f32], total: &[f32]) -> Option<f32> {
    let classes = total.len() - 1;
    let scale = total[classes].recip();
    let share = above[classes] * scale;
    // The lower side is a difference, so a very light one is mostly rounding error.
    if !(1e-5..1.0 - 1e-5).contains(&share) {
        return None;
    }
    let (mut high, mut low) = (0.0, 0.0);
    for (gain, all) in above[..classes].iter().zip(total) {
        high += (gain * scale).powi(2);
        low += ((all - gain) * scale).powi(2);
    }
    Some(high / share + low / (1.0 - share))
}
