//! Which of the arena's pages are in use, and which of the others still hold memory.

use std::ops::Range;

use memchr::{memchr, memchr2, memrchr, memrchr2};

pub const PAGE_BYTES: usize = 4 << 10;
/// The pages of one huge page.
pub const FRAME: usize = 512;

/// Free, with no memory behind it.
const FRESH: u8 = 0;
/// Free, but perhaps resident.
const IDLE: u8 = 1;
const USED: u8 = 2;

pub struct PageStates<const COUNT: usize> {
    states: [u8; COUNT],
    used: usize,
    idle: usize,
    /// Every page before this one is used.
    lowest_free: usize,
}

impl<const COUNT: usize> PageStates<COUNT> {
    pub const fn new() -> Self {
        assert!(COUNT.is_multiple_of(FRAME));
        Self { states: [FRESH; COUNT], used: 0, idle: 0, lowest_free: 0 }
    }

    pub fn used(&self) -> usize {
        self.used
    }

    /// Claims the first `count` free pages in a row, and returns the first of them.
    pub fn take(&mut self, count: usize) -> Option<usize> {
        self.lowest_free += memchr2(FRESH, IDLE, &self.states[self.lowest_free..])?;
        let mut first = self.lowest_free;
        loop {
            first += memchr2(FRESH, IDLE, &self.states[first..])?;
            match memrchr(USED, self.states.get(first..first + count)?) {
                Some(last) => first += last,
                None => return self.claim(first..first + count).then_some(first),
            }
        }
    }

    /// Does nothing unless all the pages are free.
    pub fn claim(&mut self, pages: Range<usize>) -> bool {
        if self.states.get(pages.clone()).is_none_or(|states| memchr(USED, states).is_some()) {
            return false;
        }
        // Touching any page of a fresh frame brings in all of it.
        let last_frame = &mut self.states[(pages.end - 1) / FRAME * FRAME..][..FRAME];
        if memchr2(IDLE, USED, last_frame).is_none() {
            last_frame.fill(IDLE);
            self.idle += FRAME;
        }
        self.idle -= memchr::memchr_iter(IDLE, &self.states[pages.clone()]).count();
        self.used += pages.len();
        self.states[pages].fill(USED);
        true
    }

    pub fn free(&mut self, pages: Range<usize>) {
        (self.used, self.idle) = (self.used - pages.len(), self.idle + pages.len());
        self.lowest_free = self.lowest_free.min(pages.start);
        self.states[pages].fill(IDLE);
    }

    /// If over `most` pages are idle, passes runs of them to `release` until half as many are. Those
    /// that would be reused last go first.
    pub fn release_idle(&mut self, most: usize, mut release: impl FnMut(Range<usize>)) {
        let (goal, mut below) = (if self.idle > most { most / 2 } else { most }, COUNT);
        while self.idle > goal
            && let Some(last) = memrchr(IDLE, &self.states[..below])
        {
            below = memrchr2(FRESH, USED, &self.states[..last]).map_or(0, |before| before + 1);
            self.states[below..=last].fill(FRESH);
            self.idle -= last + 1 - below;
            release(below..last + 1);
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    const COUNT: usize = 8 * FRAME;

    proptest! {
        #![proptest_config(Config { cases: 64, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() })]

        #[test]
        fn allocations_never_overlap_and_little_else_is_resident(
            steps in prop::collection::vec((0..3, 1..700_usize), 1..120),
            most_idle in 0..1200_usize,
        ) {
            let (mut pages, mut allocations) = (PageStates::<COUNT>::new(), Vec::<Range<usize>>::new());
            let mut resident = [false; COUNT];
            for (step, size) in steps {
                let is_free = |allocations: &[Range<usize>], run: &Range<usize>| {
                    run.end <= COUNT && allocations.iter().all(|it| it.end <= run.start || run.end <= it.start)
                };
                let mut new = None;
                match (step, allocations.last().cloned()) {
                    (0, Some(_)) => pages.free(allocations.swap_remove(size % allocations.len())),
                    (1, Some(last)) => {
                        let more = last.end..last.end + size;
                        prop_assert_eq!(pages.claim(more.clone()), is_free(&allocations, &more));
                        new = Some(more).filter(|more| is_free(&allocations, more));
                    }
                    _ => {
                        new = (0..COUNT).map(|at| at..at + size).find(|run| is_free(&allocations, run));
                        prop_assert_eq!(pages.take(size), new.as_ref().map(|it| it.start));
                    }
                }
                for page in new.clone().into_iter().flatten() {
                    let frame = &mut resident[page / FRAME * FRAME..][..FRAME];
                    if !frame.contains(&true) {
                        frame.fill(true);
                    }
                    resident[page] = true;
                }
                allocations.extend(new);
                pages.release_idle(most_idle, |run| {
                    assert!(is_free(&allocations, &run));
                    resident[run].fill(false);
                });
                prop_assert_eq!(pages.used(), allocations.iter().map(Range::len).sum::<usize>());
                prop_assert!(resident.iter().filter(|&&it| it).count() <= pages.used() + most_idle);
            }
        }
    }
}
