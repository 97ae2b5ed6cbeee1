//! One value of a branch, which may be packed as ROOT's `Float16_t` and `Double32_t` are.

use std::f64::consts::PI;

use crate::Type;
use crate::words::extend_words;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Packing {
    None,
    /// A `float`.
    Single,
    /// The steps above `low`, in 32 bits.
    Scaled {
        low: f64,
        per_unit: f64,
    },
    /// A byte with the exponent, and two with the sign and so many bits of the mantissa.
    Truncated(u32),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Item {
    pub kind: Type,
    packing: Packing,
}

impl From<Type> for Item {
    fn from(kind: Type) -> Self {
        Self { kind, packing: Packing::None }
    }
}

fn limit(text: &str) -> Option<f64> {
    let (sign, size) = text.strip_prefix('-').map_or((1.0, text), |size| (-1.0, size));
    Some(
        sign * match size {
            "pi" => PI,
            "2pi" | "2*pi" | "twopi" => 2.0 * PI,
            "pi/2" => PI / 2.0,
            "pi/4" => PI / 4.0,
            _ => size.parse().ok()?,
        },
    )
}

impl Item {
    /// A `Float16_t` as `F32`, or a `Double32_t` as `F64`. Its title may have `[low,high]` or `[low,high,bits]`.
    pub fn packed(kind: Type, title: &str) -> Result<Self, String> {
        let title = title.to_lowercase().replace(' ', "");
        let range = title.split('[').skip(1).filter_map(|rest| rest.split(']').next()).find(|it| it.contains(','));
        let numbers: Option<Vec<f64>> = range.unwrap_or("0,0").split(',').map(limit).collect();
        let (low, high, bits) = match numbers.as_deref() {
            Some(&[low, high, bits @ 2.0..=32.0]) => (low, high, bits as u32),
            Some(&[low, high, ..]) => (low, high, 32),
            _ => return Err("a packed number whose range is no pair of numbers".to_owned()),
        };
        let packing = match (bits, kind) {
            _ if low < high => {
                Packing::Scaled { low, per_unit: (1_u64 << bits).min(u32::MAX.into()) as f64 / (high - low) }
            }
            (..15, _) => Packing::Truncated(bits),
            _ if low != 0.0 => return Err("a packed number whose range is empty".to_owned()),
            (_, Type::F32) => Packing::Truncated(12),
            _ => Packing::Single,
        };
        Ok(Self { kind, packing })
    }

    pub fn is_packed(self) -> bool {
        self.packing != Packing::None
    }

    pub fn size(self) -> usize {
        match self.packing {
            Packing::None => self.kind.size(),
            Packing::Single | Packing::Scaled { .. } => 4,
            Packing::Truncated(_) => 3,
        }
    }

    /// Appends the bits of the numbers that fill `bytes`.
    pub fn extend(self, words: &mut Vec<u64>, bytes: &[u8]) {
        let word = |real: f64| if self.kind == Type::F32 { (real as f32).to_bits().into() } else { real.to_bits() };
        let fours = bytes.as_chunks().0.iter().map(|&four| u32::from_be_bytes(four));
        match self.packing {
            Packing::None => extend_words(words, bytes, self.size(), true),
            Packing::Single => words.extend(fours.map(|bits| word(f32::from_bits(bits).into()))),
            Packing::Scaled { low, per_unit } => {
                words.extend(fours.map(|steps| word(f64::from(steps) / per_unit + low)))
            }
            Packing::Truncated(bits) => words.extend(bytes.as_chunks().0.iter().map(|&[exponent, high, low]| {
                let rest = u32::from(u16::from_be_bytes([high, low]));
                let (sign, mantissa) = (rest >> (bits + 1) & 1, rest & ((2 << bits) - 1));
                word(f32::from_bits(sign << 31 | u32::from(exponent) << 23 | mantissa << (23 - bits)).into())
            })),
        }
    }
}
