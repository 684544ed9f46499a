//! Prepares items on many threads, and completes them in order, with no thread ever waiting for its turn.
//!
//! A thread whose item is next completes it at once, while it is in the cache, and then any that others
//! have left ready. Otherwise it leaves its item and takes other work.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use rayon::Scope;

use crate::base::error::{Error, Result};
use crate::base::lock::lock;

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

    fn prepare(&self, item: &Self::Item, buffer: &mut Self::Buffer);

    fn complete(&self, item: &Self::Item, buffer: &mut Self::Buffer) -> Result<()>;
}

/// Takes every item through `work`, as many at once as there are `buffers`. After an error it begins
/// no more, and returns that of the earliest item.
pub(crate) fn run<W: OrderedWork>(
    work: &W,
    items: &[W::Item],
    buffers: &mut Vec<W::Buffer>,
) -> Result<()> {
    let (mut links, mut last) = (vec![Link::default(); items.len()], HashMap::new());
    for (number, item) in items.iter().enumerate() {
        if let Some(previous) = last.insert(work.sequence(item), number) {
            (links[number].previous, links[previous].next) = (Some(previous), Some(number));
        }
    }
    let state = State {
        slots: items.iter().map(|_| Slot::Unready).collect(),
        free: std::mem::take(buffers),
        admitted: 0,
        begun: 0,
        weight: 0,
        error: None,
    };
    let queue =
        Queue { work, items, links, most_weight: state.free.len(), state: Mutex::new(state) };
    rayon::scope(|scope| queue.admit(scope, &mut queue.state()));
    let state = queue.state.into_inner().unwrap_or_else(PoisonError::into_inner);
    *buffers = state.free;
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

struct State<B> {
    slots: Vec<Slot<B>>,
    free: Vec<B>,
    /// How many items have been given a task, and how many of those tasks have begun.
    admitted: usize,
    begun: usize,
    /// Of the items that are admitted and not completed.
    weight: usize,
    error: Option<(usize, Error)>,
}

struct Queue<'a, W: OrderedWork> {
    work: &'a W,
    items: &'a [W::Item],
    links: Vec<Link>,
    most_weight: usize,
    state: Mutex<State<W::Buffer>>,
}

impl<W: OrderedWork> Queue<'_, W> {
    fn state(&self) -> MutexGuard<'_, State<W::Buffer>> {
        lock(&self.state)
    }

    fn weight_of(&self, number: usize) -> usize {
        self.work.weight(&self.items[number]).clamp(1, self.most_weight)
    }

    fn admit<'s>(&'s self, scope: &Scope<'s>, state: &mut State<W::Buffer>) {
        while state.admitted < self.items.len()
            && state.error.is_none()
            && state.weight + self.weight_of(state.admitted) <= self.most_weight
        {
            state.weight += self.weight_of(state.admitted);
            state.admitted += 1;
            scope.spawn(|scope| self.take_next(scope));
        }
    }

    /// Tasks run in any order, so each takes its item only when it begins.
    fn take_next<'s>(&'s self, scope: &Scope<'s>) {
        let (mut state, Self { work, items, .. }) = (self.state(), self);
        let (mut number, buffer) = (state.begun, state.free.pop());
        let mut buffer = buffer.expect("each admitted item weighs at least one buffer");
        state.begun += 1;
        drop(state);
        work.prepare(&items[number], &mut buffer);

        state = self.state();
        state.slots[number] = Slot::Ready(buffer);
        while let Some(mut buffer) = self.take_if_due(number, &mut state.slots) {
            drop(state);
            let completed = work.complete(&items[number], &mut buffer);
            state = self.state();
            state.free.push(buffer);
            if let Err(error) = completed {
                let errors = state.error.take().into_iter().chain([(number, error)]);
                state.error = errors.min_by_key(|&(number, _)| number);
                return;
            }
            state.slots[number] = Slot::Completed;
            state.weight -= self.weight_of(number);
            self.admit(scope, &mut state);
            let Some(next) = self.links[number].next else { return };
            number = next;
        }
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
