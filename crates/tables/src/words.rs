//! The bits of stored numbers, each widened to 64, as [`Column::from_words`](crate::Column::from_words) takes them.

/// Appends the values of `size` bytes that fill `bytes`.
pub(crate) fn extend_words(words: &mut Vec<u64>, bytes: &[u8], size: usize, is_big_endian: bool) {
    macro_rules! extend {
        ($word:ty) => {{
            let values = bytes.as_chunks().0.iter();
            match is_big_endian {
                true => words.extend(values.map(|&it| u64::from(<$word>::from_be_bytes(it)))),
                false => words.extend(values.map(|&it| u64::from(<$word>::from_le_bytes(it)))),
            }
        }};
    }
    match size {
        1 => extend!(u8),
        2 => extend!(u16),
        4 => extend!(u32),
        _ => extend!(u64),
    }
}

/// Values that come in parts, which may end in the middle of one.
pub(crate) struct Words {
    pub all: Vec<u64>,
    begun: Vec<u8>,
    size: usize,
    is_big_endian: bool,
}

impl Words {
    pub fn new(size: usize, is_big_endian: bool) -> Self {
        Self { all: Vec::new(), begun: Vec::new(), size, is_big_endian }
    }

    pub fn extend(&mut self, part: &[u8]) {
        let (first, rest) = part.split_at(((self.size - self.begun.len()) % self.size).min(part.len()));
        self.begun.extend_from_slice(first);
        if self.begun.len() == self.size {
            extend_words(&mut self.all, &std::mem::take(&mut self.begun), self.size, self.is_big_endian);
        }
        extend_words(&mut self.all, rest, self.size, self.is_big_endian);
        self.begun.extend_from_slice(&rest[rest.len() / self.size * self.size..]);
    }
}

/// The bits of the `f32` that has the value of a half-precision number.
pub(crate) fn widen_half(bits: u64) -> u64 {
    let (exponent, fraction) = ((bits >> 10 & 31) as i32, (bits & 1023) as f32);
    let size = match exponent {
        0 => fraction / (1 << 24) as f32,
        31 if fraction == 0.0 => f32::INFINITY,
        31 => f32::NAN,
        _ => (1024.0 + fraction) * (1 << exponent) as f32 / (1 << 25) as f32,
    };
    u64::from(size.to_bits()) | (bits >> 15 & 1) << 31
}
