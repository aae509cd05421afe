//! A sketch is a short fingerprint of a file's lines, which similar files share in part. It is a MinHash.
//!
//! Snapshots store no text, so a renamed file is recognised by its sketch.

use serde::{Deserialize, Serialize};

/// A sketch has this many samples. Two files agree in about that share of them in which their lines overlap.
pub const SAMPLES: usize = 32;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sketch(pub [u64; SAMPLES / 8]);

impl Sketch {
    pub fn of<'a>(lines: impl Iterator<Item = &'a str>) -> Self {
        let mut least = [u64::MAX; SAMPLES];
        for hash in lines.filter_map(hash_of) {
            for (sample, least) in least.iter_mut().enumerate() {
                *least = mix(hash, sample as u64).min(*least);
            }
        }
        let mut words = [0; SAMPLES / 8];
        for (sample, least) in least.iter().enumerate() {
            words[sample / 8] = words[sample / 8] << 8 | least & 0xff;
        }
        Self(words)
    }

    /// Counts the samples in which two sketches agree.
    pub fn likeness(&self, other: &Self) -> usize {
        let differences = self.0.iter().zip(other.0).flat_map(|(one, other)| (one ^ other).to_le_bytes());
        differences.filter(|byte| *byte == 0).count()
    }
}

/// Hashes a line's letters and digits with FNV-1a, so that a formatter changes nothing. Returns `None` for a line such
/// as `}`, which any file may have.
fn hash_of(line: &str) -> Option<u64> {
    let mut letters = line.bytes().filter(|byte| byte.is_ascii_alphanumeric() || !byte.is_ascii()).peekable();
    letters.peek()?;
    Some(letters.fold(0xcbf2_9ce4_8422_2325, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3)))
}

/// Derives an independent hash for each sample, with SplitMix64.
fn mix(hash: u64, sample: u64) -> u64 {
    let mixed = hash.wrapping_add(sample.wrapping_mul(0x9e37_79b9_7f4a_7c15));
    let mixed = (mixed ^ mixed >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    mixed ^ mixed >> 31
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sketch(file: usize, lines: std::ops::Range<usize>) -> Sketch {
        let lines: Vec<String> = lines.map(|line| format!("call({file}, 'line', {line});")).collect();
        Sketch::of(lines.iter().map(String::as_str))
    }

    #[test]
    fn an_edited_file_stays_alike_and_another_file_does_not() {
        for file in 0..200 {
            let old = sketch(file, 0..100);
            assert!(old.likeness(&sketch(file, 20..120)) >= 12, "{file}");
            assert!(old.likeness(&sketch(file + 1, 0..100)) <= 3, "{file}");
        }
    }

    #[test]
    fn a_formatter_leaves_a_sketch_as_it_is() {
        assert_eq!(Sketch::of("a('b')\nc(d)".lines()), Sketch::of("  a(\"b\");\n\n  c( d );\n}".lines()));
    }
}
