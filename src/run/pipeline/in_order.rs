//! Prepares items on many threads, and completes them in order, with no thread ever waiting for its turn.
//!
//! A thread whose item is next completes it at once, while it is in the cache, and then any that others
//! have left ready. Otherwise it leaves its item and takes other work.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use rayon::Scope;

use crate::base::error::{Error, Result};
use crate::base::lock::lock;
use crate::engine::budget::worthwhile_workers;

pub(crate) trait OrderedWork: Sync {
    type Item: Sync;
    /// Holds an item between its two steps.
    type Buffer: Send;

    /// An item waits only for the earlier ones of its own sequence.
    fn sequence(&self, _: &Self::Item) -> usize {
        0
    }

    /// How many buffers' worth of memory an item takes.
    fn weight(&self, _: &Self::Item) -> usize {
        1
    }

    fn buffer(&self, item: &Self::Item) -> Self::Buffer;

    fn prepare(&self, item: &Self::Item, buffer: &mut Self::Buffer);

    fn complete(&self, item: &Self::Item, buffer: &mut Self::Buffer) -> Result<()>;
}

/// The buffers of a series of runs. More are allowed only while threads are at work on most of them.
/// Where one writer is the limit, further buffers would only wait for it, in fresh memory.
pub(crate) struct Buffers<B> {
    free: Vec<B>,
    allowed: usize,
    most: usize,
}

impl<B> Buffers<B> {
    pub(crate) fn up_to(most: usize) -> Self {
        Self { free: Vec::new(), allowed: worthwhile_workers(most, 0), most }
    }
}

/// Takes every item through `work`, as many at once as `buffers` allows. After an error it begins no
/// more, and returns that of the earliest item.
pub(crate) fn run<W: OrderedWork>(
    work: &W,
    items: &[W::Item],
    buffers: &mut Buffers<W::Buffer>,
) -> Result<()> {
    let (mut links, mut last) = (vec![Link::default(); items.len()], HashMap::new());
    for (number, item) in items.iter().enumerate() {
        if let Some(previous) = last.insert(work.sequence(item), number) {
            (links[number].previous, links[previous].next) = (Some(previous), Some(number));
        }
    }
    let state = State {
        slots: items.iter().map(|_| Slot::Unready).collect(),
        buffers,
        admitted: 0,
        begun: 0,
        running: 0,
        weight: 0,
        error: None,
    };
    let queue = Queue { work, items, links, state: Mutex::new(state) };
    rayon::scope(|scope| queue.admit(scope, &mut queue.state()));
    let state = queue.state.into_inner().unwrap_or_else(PoisonError::into_inner);
    state.error.map_or(Ok(()), |(_, error)| Err(error))
}

/// An item's neighbours in its sequence.
#[derive(Clone, Copy, Default)]
struct Link {
    previous: Option<usize>,
    next: Option<usize>,
}

enum Slot<B> {
    Unready,
    Ready(B),
    Completed,
}

struct State<'a, B> {
    slots: Vec<Slot<B>>,
    buffers: &'a mut Buffers<B>,
    /// How many items have been given a task, how many of those tasks have begun, and how many go on.
    admitted: usize,
    begun: usize,
    running: usize,
    /// Of the items that are admitted and not completed.
    weight: usize,
    error: Option<(usize, Error)>,
}

struct Queue<'a, W: OrderedWork> {
    work: &'a W,
    items: &'a [W::Item],
    links: Vec<Link>,
    state: Mutex<State<'a, W::Buffer>>,
}

impl<'a, W: OrderedWork> Queue<'a, W> {
    fn state(&self) -> MutexGuard<'_, State<'a, W::Buffer>> {
        lock(&self.state)
    }

    fn weight_of(&self, number: usize) -> usize {
        self.work.weight(&self.items[number]).max(1)
    }

    fn admit<'s>(&'s self, scope: &Scope<'s>, state: &mut State<W::Buffer>) {
        while state.admitted < self.items.len()
            && state.error.is_none()
            && (state.weight == 0
                || state.weight + self.weight_of(state.admitted) <= state.buffers.allowed)
        {
            state.weight += self.weight_of(state.admitted);
            state.admitted += 1;
            scope.spawn(|scope| self.take_next(scope));
        }
    }

    /// Tasks run in any order, so each takes its item only when it begins.
    fn take_next<'s>(&'s self, scope: &Scope<'s>) {
        let (mut state, Self { work, items, .. }) = (self.state(), self);
        let (mut number, buffer) = (state.begun, state.buffers.free.pop());
        state.begun += 1;
        state.running += 1;
        drop(state);
        let mut buffer = buffer.unwrap_or_else(|| work.buffer(&items[number]));
        work.prepare(&items[number], &mut buffer);

        state = self.state();
        state.slots[number] = Slot::Ready(buffer);
        while let Some(mut buffer) = self.take_if_due(number, &mut state.slots) {
            drop(state);
            let completed = work.complete(&items[number], &mut buffer);
            state = self.state();
            state.buffers.free.push(buffer);
            if let Err(error) = completed {
                let errors = state.error.take().into_iter().chain([(number, error)]);
                state.error = errors.min_by_key(|&(number, _)| number);
                break;
            }
            state.slots[number] = Slot::Completed;
            state.weight -= self.weight_of(number);
            if 2 * state.running > state.buffers.allowed {
                state.buffers.allowed = state.buffers.most.min(state.buffers.allowed + 1);
            }
            self.admit(scope, &mut state);
            let Some(next) = self.links[number].next else { break };
            number = next;
        }
        state.running -= 1;
    }

    fn take_if_due(&self, number: usize, slots: &mut [Slot<W::Buffer>]) -> Option<W::Buffer> {
        let waits =
            self.links[number].previous.is_some_and(|it| !matches!(slots[it], Slot::Completed));
        match std::mem::replace(&mut slots[number], Slot::Unready) {
            Slot::Ready(buffer) if !waits => Some(buffer),
            other => {
                slots[number] = other;
                None
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Barrier;

    use super::*;

    /// An item is its number and its weight. The first few are prepared together.
    struct Recorder {
        together: usize,
        barrier: Barrier,
        completed: Mutex<Vec<usize>>,
    }

    impl OrderedWork for Recorder {
        type Item = (usize, usize);
        type Buffer = ();

        fn sequence(&self, &(number, _): &Self::Item) -> usize {
            if number < self.together { number } else { 0 }
        }

        fn weight(&self, &(_, weight): &Self::Item) -> usize {
            weight
        }

        fn buffer(&self, _: &Self::Item) {}

        fn prepare(&self, &(number, _): &Self::Item, _: &mut ()) {
            if number < self.together {
                self.barrier.wait();
            }
        }

        fn complete(&self, &(number, _): &Self::Item, _: &mut ()) -> Result<()> {
            lock(&self.completed).push(number);
            Ok(())
        }
    }

    fn buffers_after(threads: usize, together: usize, weights: &[usize]) -> Buffers<()> {
        let work =
            Recorder { together, barrier: Barrier::new(together), completed: Mutex::default() };
        let (items, mut buffers) =
            (Vec::from_iter((0..).zip(weights.to_vec())), Buffers::up_to(20));
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| run(&work, &items, &mut buffers)).unwrap();
        lock(&work.completed).retain(|&number| number >= together);
        assert_eq!(*lock(&work.completed), Vec::from_iter(together..weights.len()));
        buffers
    }

    #[test]
    fn buffers_are_added_only_while_most_are_busy() {
        assert_eq!(buffers_after(8, 8, &[1; 500]).allowed, 16);
        let busy = buffers_after(16, 16, &[1; 500]);
        assert_eq!(busy.allowed, 20);
        assert!(busy.free.len() <= 20);
    }

    #[test]
    fn an_item_that_outweighs_every_buffer_goes_alone() {
        assert_eq!(buffers_after(8, 0, &[50, 1, 50, 50, 1, 50]).free.len(), 1);
    }
}
