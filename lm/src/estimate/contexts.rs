//! Walking the contexts of a sorted shard, each before those that extend it to the left.

use super::Job;
use crate::key::Key;
use crate::{Result, WordId};

/// A word seen after a context, and so an n-gram.
#[derive(Clone, Copy)]
pub(super) struct Follower {
    pub rank: u32,
    /// How often the n-gram occurs.
    pub raw: u32,
    /// The number of different words before it; `raw` if it is of the highest order or starts
    /// with `<s>`.
    pub adjusted: u32,
    /// How many of its extensions to the left survive pruning.
    pub children: u32,
    /// Free for the visitor, from entering the context to leaving it.
    pub saved: f32,
    /// The word before the context at the last sighting, and how often it has stood there.
    before: u32,
    run: u32,
}

/// A context, as its visitor sees it.
pub(super) struct Context<'a> {
    /// Its words, and so one less than the order of its followers.
    pub length: usize,
    /// The rank of its leftmost word.
    pub first: u32,
    /// How often it occurs.
    pub raw: usize,
    pub followers: &'a mut [Follower],
}

pub(super) trait Visitor {
    /// Returns whether to go on to the longer contexts and then call [`Visitor::leave`].
    fn enter(&mut self, context: Context<'_>) -> Result<bool>;

    fn leave(&mut self, _followers: &[Follower]) {}
}

pub(super) struct Walker<'a> {
    job: &'a Job,
    begin: u32,
    /// The followers of the current context and of all its suffixes.
    stack: Vec<Follower>,
    /// Where on the stack each rank was last put. Stale entries are told by what they point to.
    places: Vec<u32>,
}

impl<'a> Walker<'a> {
    pub fn new(job: &'a Job) -> Self {
        let places = vec![0; job.words.frequencies.len()];
        Self { job, begin: job.words.rank(WordId::BEGIN), stack: Vec::new(), places }
    }

    pub fn walk<const W: usize>(
        &mut self,
        shard: &[Key<W>],
        visitor: &mut impl Visitor,
    ) -> Result<()> {
        self.descend(shard, 1, visitor)
    }

    /// Visits the contexts of `length` words among keys that agree in one word fewer.
    fn descend<const W: usize>(
        &mut self,
        keys: &[Key<W>],
        length: usize,
        visitor: &mut impl Visitor,
    ) -> Result<()> {
        let layout = &self.job.layout;
        for group in keys.chunk_by(|a, b| layout.get(a, length - 1) == layout.get(b, length - 1)) {
            let first = layout.get(&group[0], length - 1);
            let extends = length + 1 < self.job.settings.order && first != self.begin;
            let base = self.stack.len();
            self.push_followers(group, length, extends);
            let context =
                Context { length, first, raw: group.len(), followers: &mut self.stack[base..] };
            if visitor.enter(context)? {
                if extends {
                    self.descend(group, length + 1, visitor)?;
                }
                visitor.leave(&self.stack[base..]);
            }
            self.stack.truncate(base);
        }
        Ok(())
    }

    #[inline]
    fn push_followers<const W: usize>(&mut self, group: &[Key<W>], length: usize, extends: bool) {
        let Job { layout, settings, words, .. } = self.job;
        let threshold = settings.threshold(length + 2);
        let base = self.stack.len();
        let first_sighting = |rank, before| {
            let children = u32::from(extends && threshold == 0 && words.allows(before));
            Follower { rank, raw: 1, adjusted: 1, children, saved: 0.0, before, run: 1 }
        };
        if let [only] = group {
            self.stack.push(first_sighting(
                layout.get(only, settings.order - 1),
                layout.get(only, length),
            ));
            return;
        }
        for key in group {
            let (rank, before) = (layout.get(key, settings.order - 1), layout.get(key, length));
            let place = &mut self.places[rank as usize];
            match self.stack.get_mut(*place as usize) {
                Some(follower) if *place as usize >= base && follower.rank == rank => {
                    let is_new = !extends || follower.before != before;
                    follower.raw += 1;
                    follower.adjusted += u32::from(is_new);
                    follower.run = if is_new { 1 } else { follower.run + 1 };
                    follower.children +=
                        u32::from(extends && follower.run - 1 == threshold && words.allows(before));
                    follower.before = before;
                }
                _ => {
                    *place = self.stack.len() as u32;
                    self.stack.push(first_sighting(rank, before));
                }
            }
        }
    }
}
