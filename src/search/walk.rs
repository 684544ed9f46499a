//! Reads many ladders from one table of [steps](super::steps), in lockstep.
//!
//! A ladder is only checked for its end after a *stride* of a few words: a step past the end is
//! harmless, and cheaper than a check. Strides are logged as they come, because where a ladder
//! belongs is not known until all the lengths are.
//!
//! A step waits on three loads, each of which needs the one before: the layout of a word's row, a
//! byte of that row, and the link that the byte names. Making one load for every ladder in turn
//! lets the processor overlap those waits, and the arithmetic between them is done on vectors.

use fearless_simd::prelude::*;
use fearless_simd::u32x8;

use super::graph::{Graph, Id};
use super::step_layout::StepRowLayout;
use super::steps::StepTable;
use crate::base::prefetch::Prefetcher;

pub(crate) const STRIDE: usize = 4;
const WIDTH: usize = StepWalker::WIDTH;

/// Two words of one component, and the lane that the table has for the end.
#[derive(Clone, Copy)]
pub(crate) struct WalkPair {
    pub(crate) start: Id,
    pub(crate) end: Id,
    pub(crate) lane: u8,
}

#[derive(Default)]
pub(crate) struct StepWalker {
    lengths: Vec<u32>,
    /// The log: each stride, the number of its ladder, and where each round of strides starts.
    strides: Vec<[Id; STRIDE]>,
    numbers: Vec<u32>,
    rounds: Vec<usize>,
    stepper: Stepper,
}

/// A value for each ladder that is still being walked, and an octet of room after them.
#[repr(align(32))]
struct Column([u32; WIDTH + OCTET]);

impl Column {
    const ZERO: Self = Self([0; _]);

    #[inline(always)]
    fn octets(&mut self, ladders: usize) -> &mut [Octet] {
        &mut self.0.as_chunks_mut().0[..ladders.div_ceil(OCTET)]
    }

    #[inline(always)]
    fn load<S: Simd>(&self, simd: S, at: usize) -> u32x8<S> {
        u32x8::from_slice(simd, &self.0[at % WIDTH..][..OCTET])
    }

    #[inline(always)]
    fn store<S: Simd>(&mut self, at: usize, values: u32x8<S>) {
        values.store_slice(&mut self.0[at.min(WIDTH)..][..OCTET]);
    }
}

impl StepWalker {
    /// Enough ladders to hide the waits for memory, and few enough to stay in the first-level cache.
    pub(crate) const WIDTH: usize = Stepper::WIDTH;

    /// Walks from each start to its end, and meanwhile fetches some of the `upcoming` bytes.
    #[inline(always)]
    pub(crate) fn run<S: Simd>(
        &mut self,
        simd: S,
        graph: &Graph,
        steps: &StepTable,
        pairs: impl Iterator<Item = WalkPair>,
        upcoming: &mut Prefetcher,
    ) {
        // An end word is kept above its lane.
        let [mut ends, mut numbers, mut lengths] = [Column::ZERO; _];
        let (mut words, mut walking) = ([Column::ZERO; STRIDE], 0);
        pairs.for_each(
            #[inline(always)]
            |WalkPair { start, end, lane }| {
                let end = end << u8::BITS | u32::from(lane);
                let at = walking % WIDTH;
                (words[0].0[at], ends.0[at], numbers.0[at]) = (start, end, at as u32);
                walking += 1;
            },
        );
        self.lengths.resize(walking, 0);
        self.rounds.clear();
        self.rounds.push(0);
        // Any pair of this table can fill the last octet.
        let [any_start, any_end] = [words[0].0[0], ends.0[0]].map(|it| u32x8::splat(simd, it));
        words[0].store(walking, any_start);
        ends.store(walking, any_end);

        while walking > 0 {
            let (round, logged) = (self.rounds.len() - 1, self.rounds[self.rounds.len() - 1]);
            for place in usize::from(round == 0)..STRIDE {
                let from = (place + STRIDE - 1) % STRIDE;
                self.stepper.locate(graph, words[from].octets(walking));
                self.stepper.step(
                    simd,
                    graph,
                    steps,
                    ends.octets(walking),
                    words[place].octets(walking),
                    upcoming,
                );
            }
            let room = self.numbers.len().max(logged + WIDTH);
            self.strides.resize(room, [0; _]);
            self.numbers.resize(room, 0);
            let logged_strides = self.strides[logged..].as_flattened_mut().as_chunks_mut().0;
            let logged_numbers = &mut self.numbers[logged..];
            let log =
                logged_strides.as_chunks_mut().0.iter_mut().zip(logged_numbers.as_chunks_mut().0);

            let mut unfinished = 0;
            for (at, ([low, high], logged_numbers)) in (0..walking).step_by(OCTET).zip(log) {
                let (end, number) = (ends.load(simd, at), numbers.load(simd, at));
                let stride: [_; STRIDE] = std::array::from_fn(|place| words[place].load(simd, at));
                simd.store_four_interleaved_u32x4(stride.map(|it| it.split().0), low);
                simd.store_four_interleaved_u32x4(stride.map(|it| it.split().1), high);
                number.store_array(logged_numbers);

                let mut length = u32x8::splat(simd, 0);
                for (place, word) in stride.iter().enumerate().rev() {
                    let so_far = u32x8::splat(simd, (round * STRIDE + place + 1) as u32);
                    length = word.simd_eq(end >> u8::BITS).select(so_far, length);
                }
                lengths.store(at, length);
                let places = u32x8::load_array(simd, std::array::from_fn(|it| it as u32));
                let goes_on = length.simd_eq(0) & places.simd_lt((walking - at) as u32);
                words[STRIDE - 1].store(unfinished, stride[STRIDE - 1].compress(goes_on));
                ends.store(unfinished, end.compress(goes_on));
                numbers.store(unfinished, number.compress(goes_on));
                unfinished += goes_on.to_bitmask().count_ones() as usize;
            }
            let by_number = &mut self.lengths[..];
            for (&number, &length) in logged_numbers[..walking].iter().zip(&lengths.0) {
                by_number[number as usize] = length;
            }
            words[STRIDE - 1].store(unfinished, any_start);
            ends.store(unfinished, any_end);
            self.rounds.push(logged + walking);
            walking = unfinished;
        }
    }

    /// The number of words in each pair's ladder.
    #[inline(always)]
    pub(crate) fn lengths(&self) -> &[u32] {
        &self.lengths
    }

    /// Gives each stride with its pair's number and its place in the ladder. A last stride may run
    /// past the end. Later places come first, and at each place lower numbers do, so the
    /// next ladder can overwrite that excess.
    #[inline(always)]
    pub(crate) fn for_each_stride(&self, mut visit: impl FnMut(usize, usize, &[Id; STRIDE])) {
        for (round, bounds) in self.rounds.windows(2).enumerate().rev() {
            let log = bounds[0]..bounds[1];
            for (&number, stride) in self.numbers[log.clone()].iter().zip(&self.strides[log]) {
                visit(number as usize, round * STRIDE, stride);
            }
        }
    }
}

pub(super) const OCTET: usize = 8;

/// A value for each of eight ladders.
pub(super) type Octet<T = u32> = [T; OCTET];

#[repr(align(32))]
pub(super) struct Stepper {
    layouts: [Octet<StepRowLayout>; Self::WIDTH / OCTET],
    /// The places of bytes, then the bytes, then the links.
    values: [Octet; Self::WIDTH / OCTET],
}

impl Default for Stepper {
    fn default() -> Self {
        Self { layouts: [[[0; 2]; _]; _], values: [[0; _]; _] }
    }
}

impl Stepper {
    /// The most ladders.
    pub(super) const WIDTH: usize = 256;

    /// Says where the next step starts.
    #[inline(always)]
    pub(super) fn locate(&mut self, graph: &Graph, words: &[Octet]) {
        gather(&graph.row_layouts, words, &mut self.layouts);
    }

    /// Finds the `next` word in each of the `lanes`, of which only the low bits count. From the
    /// lane's end word, or in another component, it is just some neighbour.
    #[inline(always)]
    pub(super) fn step<S: Simd>(
        &mut self,
        simd: S,
        graph: &Graph,
        steps: &StepTable,
        lanes: &[Octet],
        next: &mut [Octet],
        upcoming: &mut Prefetcher,
    ) {
        let mut own = *upcoming;
        let (values, (first_byte, bytes)) = (&mut self.values[..lanes.len()], steps.rows());
        // The last three bits of a lane pick a unit as far as the row is unfolded, and a shift
        // beyond that. The next three pick the byte.
        for ((value, layouts), lane) in values.iter_mut().zip(&self.layouts).zip(lanes) {
            let ((row, _), lane) = (unzip(simd, layouts), u32x8::load_array_ref(simd, lane));
            ((row & !7) - first_byte + ((row & lane & 7) << 3) + (lane >> 3 & 7))
                .store_array(value);
            own.fetch_line();
        }
        for places in &mut *values {
            for place in places {
                *place = bytes[*place as usize].into();
            }
        }
        for ((value, layouts), lane) in values.iter_mut().zip(&self.layouts).zip(lanes) {
            let ((row, first_link), lane) =
                (unzip(simd, layouts), u32x8::load_array_ref(simd, lane));
            let bits = u32x8::load_array_ref(simd, value) >> (lane & !row & 7);
            let mask = (u32x8::splat(simd, 2) << (row & 7)) - 1;
            (first_link + (bits & mask)).store_array(value);
            own.fetch_line();
        }
        *upcoming = own;
        gather(&graph.links.targets, values, next);
    }
}

#[inline(always)]
fn gather<T: Copy>(items: &[T], places: &[Octet], found: &mut [Octet<T>]) {
    for (found, places) in found.iter_mut().zip(places) {
        for at in 0..OCTET {
            found[at] = items[places[at] as usize];
        }
    }
}

#[inline(always)]
fn unzip<S: Simd>(simd: S, layouts: &Octet<StepRowLayout>) -> (u32x8<S>, u32x8<S>) {
    let (low, high) = layouts.as_flattened().split_at(OCTET);
    u32x8::from_slice(simd, low).deinterleave(u32x8::from_slice(simd, high))
}

#[cfg(test)]
pub(super) mod tests {
    use fearless_simd::{Level, dispatch};

    use super::*;

    /// The ladder of each pair.
    pub(in crate::search) fn walk_all(
        level: Level,
        graph: &Graph,
        steps: &StepTable,
        pairs: &[WalkPair],
    ) -> Vec<Vec<Id>> {
        let (mut walker, mut ladders) = (StepWalker::default(), Vec::new());
        for group in pairs.chunks(WIDTH) {
            let (pairs, upcoming) = (group.iter().copied(), &mut steps.prefetcher());
            dispatch!(level, simd => walker.run(simd, graph, steps, pairs, upcoming));
            let first = ladders.len();
            ladders.extend(walker.lengths().iter().map(|&it| vec![Id::MAX; it as usize]));
            walker.for_each_stride(|number, place, stride| {
                let places = ladders[first + number][place..].iter_mut();
                places.zip(stride).for_each(|(place, &word)| *place = word);
            });
        }
        ladders
    }
}
