//! Reading and writing short text at a fixed width, which avoids a branch on its size.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::u8x16;

/// Rows are looked up this many at a time.
pub(crate) const GROUP: usize = 32;
const _: () = assert!(GROUP <= u32::BITS as usize, "a group's invalid rows are the bits of a u32");

/// Stands before the JSON of a list or an object that is handed over in place of text. It is the
/// record separator, which RFC 7464 uses in the same way.
pub(crate) const JSON_MARK: u8 = 0x1e;

/// Where text starts in a buffer that it will be copied from, to follow a header or the rest of a line.
/// On AMD's Zen 3, a copy to a few bytes past the source's place in its page is several times slower.
pub(crate) const SOURCE_OFFSET: usize = 512;

/// Some UTF-8 text, and whatever follows it in the same buffer.
#[derive(Clone, Copy, Default)]
pub(crate) struct PaddedStr<'a> {
    tail: &'a [u8],
    len: usize,
}

impl<'a> PaddedStr<'a> {
    #[inline]
    pub(crate) fn within(buffer: &'a [u8], range: Range<usize>) -> Self {
        Self { tail: &buffer[range.start..], len: range.end - range.start }
    }

    #[inline]
    pub(crate) fn part(self, range: Range<usize>) -> Self {
        Self::within(self.tail, range)
    }

    #[inline]
    pub(crate) fn len(self) -> usize {
        self.len
    }

    #[inline]
    pub(crate) fn bytes(self) -> &'a [u8] {
        &self.tail[..self.len]
    }

    /// Input is decoded before it is cut, and cut only at ASCII, so the fallback is never used.
    pub(crate) fn text(self) -> &'a str {
        std::str::from_utf8(self.bytes()).unwrap_or_default()
    }

    /// The eight bytes from `at` on. Any that lie past the field may be anything.
    #[inline(always)]
    pub(crate) fn eight_at(self, at: usize) -> u64 {
        match self.tail.get(at..at + 8).and_then(<[u8]>::first_chunk) {
            Some(&bytes) => u64::from_le_bytes(bytes),
            None => last_bytes(self.tail, at),
        }
    }

    /// Its first eight bytes, with zeros for any that it lacks.
    #[inline(always)]
    pub(crate) fn first_8(self) -> u64 {
        self.eight_at(0) & !u64::MAX.unbounded_shl(8 * self.len.min(8) as u32)
    }

    /// The field and whatever follows it, if that makes `SIZE` bytes.
    #[inline(always)]
    pub(crate) fn padded<const SIZE: usize>(self) -> Option<&'a [u8; SIZE]> {
        self.tail.first_chunk().filter(|_| self.len <= SIZE)
    }

    /// Sixteen bytes that start with as much of the field as fits.
    #[inline]
    pub(crate) fn first_16(self) -> [u8; 16] {
        self.tail.first_chunk().copied().unwrap_or_else(|| zero_padded(self.tail).to_le_bytes())
    }

    /// The same, without a visit to the general registers.
    #[inline(always)]
    pub(crate) fn first_vector<S: Simd>(self, simd: S) -> u8x16<S> {
        match self.tail.first_chunk() {
            Some(bytes) => u8x16::load_array_ref(simd, bytes),
            None => u8x16::load_array(simd, std::hint::black_box(self.first_16())),
        }
    }
}

/// Out of line, so that loops over [`PaddedStr::eight_at`] keep their registers.
#[cold]
#[inline(never)]
fn last_bytes(buffer: &[u8], from: usize) -> u64 {
    zero_padded(buffer.get(from..).unwrap_or_default()) as u64
}

/// Loads fewer than 16 bytes as two overlapping halves, which is quicker than copying them.
#[inline]
fn zero_padded(bytes: &[u8]) -> u128 {
    let size = bytes.len();
    if let (Some(&head), Some(&tail)) = (bytes.first_chunk(), bytes.last_chunk()) {
        let [head, tail] = [head, tail].map(|half| u128::from(u64::from_le_bytes(half)));
        head | tail << (8 * (size - 8))
    } else if let (Some(&head), Some(&tail)) = (bytes.first_chunk(), bytes.last_chunk()) {
        let [head, tail] = [head, tail].map(|half| u64::from(u32::from_le_bytes(half)));
        u128::from(head | tail << (8 * (size - 4)))
    } else {
        bytes.iter().rev().fold(0, |packed, &byte| packed << 8 | u128::from(byte))
    }
}

impl<'a> From<&'a str> for PaddedStr<'a> {
    #[inline]
    fn from(text: &'a str) -> Self {
        Self { tail: text.as_bytes(), len: text.len() }
    }
}

/// Text that is copied into many rows.
#[derive(Clone)]
pub(crate) struct PaddedSnippet {
    head: [u8; Self::HEAD],
    head_len: usize,
    tail: Box<[u8]>,
}

impl PaddedSnippet {
    const HEAD: usize = 48;

    pub(crate) fn new(text: &[u8]) -> Self {
        let (start, tail) = text.split_at(text.len().min(Self::HEAD));
        let mut head = [0; Self::HEAD];
        head[..start.len()].copy_from_slice(start);
        Self { head, head_len: start.len(), tail: tail.into() }
    }

    /// Writes it into `room` at `at`, and returns where it ends. `None` if the room runs out.
    #[inline(always)]
    pub(crate) fn copy_into(&self, room: &mut [u8], at: usize) -> Option<usize> {
        let place: &mut [u8; Self::HEAD] = room.get_mut(at..at + Self::HEAD)?.try_into().ok()?;
        place[..16].copy_from_slice(&self.head[..16]);
        if self.head_len <= 16 {
            return Some(at + self.head_len);
        }
        place[16..].copy_from_slice(&self.head[16..]);
        let end = at + self.head_len;
        if !self.tail.is_empty() {
            room.get_mut(end..end + self.tail.len())?.copy_from_slice(&self.tail);
        }
        Some(end + self.tail.len())
    }
}

/// Output bytes. Unlike a `Vec`, it can be written past its end and then told how much to keep.
#[derive(Default)]
pub(crate) struct TextBuffer {
    bytes: Vec<u8>,
    len: usize,
}

impl TextBuffer {
    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.len
    }

    pub(crate) fn as_bytes(&self) -> &[u8] {
        &self.bytes[..self.len]
    }

    pub(crate) fn since(&mut self, from: usize) -> &mut [u8] {
        &mut self.bytes[from..self.len]
    }

    #[inline]
    pub(crate) fn truncate(&mut self, len: usize) {
        self.len = len;
    }

    /// `size` bytes past the end, to be followed by [`keep`](Self::keep).
    #[inline]
    pub(crate) fn room(&mut self, size: usize) -> &mut [u8] {
        if self.bytes.len() < self.len + size {
            self.grow(size);
        }
        &mut self.bytes[self.len..self.len + size]
    }

    /// The same, with any more that it has held before.
    pub(crate) fn all_room(&mut self, least: usize) -> &mut [u8] {
        self.room(least.max(self.bytes.len() - self.len))
    }

    /// Takes a little more than is asked, where that needs no allocation, so that it is seldom called.
    #[inline(never)]
    fn grow(&mut self, size: usize) {
        let needed = self.len + size;
        self.bytes.resize(needed.max(self.bytes.capacity().min(needed + 4096)), 0);
    }

    #[inline]
    pub(crate) fn keep(&mut self, size: usize) {
        self.len += size;
    }

    #[inline(always)]
    pub(crate) fn push(&mut self, bytes: &[u8]) {
        self.room(bytes.len()).copy_from_slice(bytes);
        self.keep(bytes.len());
    }

    #[inline(always)]
    pub(crate) fn push_field(&mut self, field: PaddedStr) {
        self.push_padded::<32>(field);
    }

    /// For a field that seldom has more than `USUAL` bytes.
    #[inline(always)]
    pub(crate) fn push_padded<const USUAL: usize>(&mut self, field: PaddedStr) {
        match field.padded::<USUAL>() {
            Some(padded) => {
                self.room(padded.len()).copy_from_slice(padded);
                self.keep(field.len);
            }
            None => self.push(field.bytes()),
        }
    }

    #[inline(always)]
    pub(crate) fn push_snippet(&mut self, snippet: &PaddedSnippet) {
        self.room(PaddedSnippet::HEAD).copy_from_slice(&snippet.head);
        self.keep(snippet.head_len);
        if !snippet.tail.is_empty() {
            self.push(&snippet.tail);
        }
    }

    pub(crate) fn push_number(&mut self, number: impl itoa::Integer) {
        self.push(itoa::Buffer::new().format(number).as_bytes());
    }
}

impl std::io::Write for TextBuffer {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        self.push(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}

impl From<Vec<u8>> for TextBuffer {
    #[inline]
    fn from(bytes: Vec<u8>) -> Self {
        Self { len: bytes.len(), bytes }
    }
}

impl From<TextBuffer> for Vec<u8> {
    #[inline]
    fn from(TextBuffer { mut bytes, len }: TextBuffer) -> Self {
        bytes.truncate(len);
        bytes
    }
}

/// The places of the bytes that pass `test`. Where they are only a word apart, this takes half the
/// time of a search for each.
#[inline(always)]
pub(crate) fn places_where(
    text: &[u8],
    test: impl Fn(u8) -> bool + Copy,
) -> impl Iterator<Item = usize> + Clone {
    text.chunks(64).enumerate().flat_map(move |(number, block)| {
        let mut flags = [0; 64];
        flags.iter_mut().zip(block).for_each(|(flag, &byte)| *flag = u8::from(test(byte)));
        // This product gathers the low bit of each of eight bytes.
        let gather = |eight| u64::from_le_bytes(eight).wrapping_mul(0x0102_0408_1020_4080) >> 56;
        let bits = flags.as_chunks().0.iter().rfold(0, |bits, &eight| bits << 8 | gather(eight));
        set_bits(bits).map(move |bit| 64 * number + bit)
    })
}

#[inline(always)]
pub(crate) fn set_bits(mut bits: u64) -> impl Iterator<Item = usize> + Clone {
    std::iter::from_fn(move || {
        let lowest = (bits != 0).then(|| bits.trailing_zeros() as usize)?;
        bits &= bits - 1;
        Some(lowest)
    })
}
