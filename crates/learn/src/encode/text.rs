//! Free text as hashed terms: its words, their pairs, and the runs of letters within them.
//!
//! A model keeps only the numbers of the buckets that several training rows fill, and no text.

use serde::{Deserialize, Serialize};

use super::bag::Bags;
use super::levels::LEAST_LEVEL_ROWS;
use super::mix::mix;
use crate::columns::Categories;

/// Files store buckets, so how terms fall into them must never change.
const BUCKETS: usize = 1 << 20;
const LETTER_RUNS: [usize; 2] = [3, 5];
/// Only the start of a longer text is read.
const MOST_CHARACTERS: usize = 10_000;
/// Only the commonest buckets are kept.
const MOST_TERMS: usize = 1 << 16;

/// The buckets that a column's training rows have in common.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Terms {
    /// Ascending.
    buckets: Vec<u32>,
    /// Each one's inverse document frequency, in tenths.
    rarities: Vec<u8>,
}

impl Terms {
    /// `None` if no term tells any of `rows` apart.
    pub(super) fn fit(texts: &Categories, rows: &[usize]) -> Option<Self> {
        let mut counts = vec![0; BUCKETS];
        for (text, copies) in texts.levels.iter().zip(texts.counts(rows)) {
            if copies > 0 {
                buckets(text)
                    .into_iter()
                    .for_each(|bucket| counts[bucket as usize] += copies);
            }
        }
        let is_kept = |&bucket: &usize| (LEAST_LEVEL_ROWS..rows.len()).contains(&counts[bucket]);
        let mut kept = Vec::from_iter((0..BUCKETS).filter(is_kept));
        kept.sort_by_key(|&bucket| std::cmp::Reverse(counts[bucket]));
        kept.truncate(MOST_TERMS);
        kept.sort_unstable();
        let rarity =
            |&bucket: &usize| 10.0 * (1.0 + (rows.len() as f64 / counts[bucket] as f64).ln());
        (!kept.is_empty()).then(|| Self {
            buckets: kept.iter().map(|&bucket| bucket as u32).collect(),
            rarities: kept
                .iter()
                .map(|bucket| rarity(bucket).round() as u8)
                .collect(),
        })
    }

    pub(super) fn len(&self) -> usize {
        self.buckets.len()
    }

    /// Each row's terms by their rarity, scaled to unit length.
    pub(super) fn bags(&self, texts: &Categories) -> Bags {
        let bag = |text: &str| {
            let mut from = 0;
            let found = buckets(text).into_iter().filter_map(|bucket| {
                from += self.buckets[from..].partition_point(|&other| other < bucket);
                (self.buckets.get(from) == Some(&bucket))
                    .then(|| (from as u32, f32::from(self.rarities[from])))
            });
            let found = Vec::from_iter(found);
            let length = found
                .iter()
                .map(|(_, value)| value * value)
                .sum::<f32>()
                .sqrt()
                .max(1.0);
            found
                .into_iter()
                .map(move |(term, value)| (term, value / length))
        };
        texts.iter().map(bag).collect()
    }

    pub(super) fn is_valid(&self) -> bool {
        self.buckets.is_sorted() && self.buckets.len() == self.rarities.len()
    }
}

/// The distinct buckets of a text's terms, ascending.
fn buckets(text: &str) -> Vec<u32> {
    let letters = Vec::from_iter(
        text.chars()
            .take(MOST_CHARACTERS)
            .flat_map(char::to_lowercase),
    );
    // A sign is a word of its own, and so is each character of a script that has no spaces.
    let is_spelling =
        |letter: &char| letter.is_alphanumeric() && !('\u{2e80}'..'\u{ac00}').contains(letter);
    let words = letters.chunk_by(|a, b| is_spelling(a) && is_spelling(b));
    let hash =
        |seed: u64, letters: &[char]| letters.iter().fold(seed, |hash, &c| mix(hash, c.into()));
    let (mut hashes, mut before, mut padded) = (Vec::new(), 0, Vec::new());
    for word in words.filter(|word| !word[0].is_whitespace()) {
        let own = hash(0, word);
        hashes.extend([own, mix(before, own)]);
        before = own;
        padded.clear();
        padded.extend([' '].iter().chain(word).chain(&[' ']));
        for length in LETTER_RUNS
            .into_iter()
            .filter(|&length| length < padded.len())
        {
            hashes.extend(padded.windows(length).map(|run| hash(1, run)));
        }
    }
    let mut buckets = Vec::from_iter(hashes.iter().map(|hash| (hash % BUCKETS as u64) as u32));
    buckets.sort_unstable();
    buckets.dedup();
    buckets
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shared(a: &str, b: &str) -> usize {
        buckets(a)
            .iter()
            .filter(|bucket| buckets(b).contains(bucket))
            .count()
    }

    #[test]
    fn case_and_spacing_do_not_matter_but_order_does() {
        assert_eq!(buckets("Not  GOOD\n"), buckets("not good"));
        assert_ne!(buckets("not good"), buckets("good not"));
        assert!(buckets(" ").is_empty());
    }

    #[test]
    fn a_misspelt_word_and_text_without_spaces_share_terms() {
        assert!(shared("wonderful", "wonderfull") > 10 && shared("wonderful", "bad") == 0);
        assert_eq!(shared("很好吃", "不好吃"), 3);
    }

    #[test]
    fn the_buckets_that_files_store_stay_the_same() {
        // SplitMix64's finaliser, worked out apart from this code.
        assert_eq!(buckets("a"), [500_994, 695_729]);
    }
}
